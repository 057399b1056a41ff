#include "sim/engine/repetition.h"
#include "sim/engine/memory/rmw.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace fenceline {
namespace {

constexpr size_t kMaxObservedWords = size_t{1} << 17;
constexpr size_t kMaxStates = size_t{1} << 22;
constexpr size_t kMaxListedReads = 2 * size_t{kWaveSize};

uint64_t hash_of(uint64_t a, uint64_t b) { return scramble(scramble(a) ^ b); }

uint64_t word_at(uintptr_t address) {
  uint64_t value = 0;
  std::memcpy(&value, to_pointer(address), sizeof value);
  return value;
}

void list_read(std::vector<Poller::Read>& reads, const Poller::Read& read) {
  const auto is_same = [&](const Poller::Read& other) {
    return other.offset == read.offset && other.allocation == read.allocation &&
           other.site == read.site;
  };
  if (reads.size() < kMaxListedReads && std::ranges::none_of(reads, is_same)) reads.push_back(read);
}

}  // namespace

Repetition::Runner& Repetition::begin_step(Task& task, ProcessId process) {
  settle();
  process_ = process;
  current_ = &runners_[task.id];
  current_->task = &task;
  ++current_->steps;
  writer_ = &writers_[task.kind == TaskKind::kWavefront ? std::optional(task.id) : std::nullopt];
  return *current_;
}

void Repetition::start_afresh() {
  *current_ = {.task = current_->task,
               .steps = current_->steps,
               .steps_at_round = current_->steps,
               .last_pass = current_->last_pass};
  ++news_;
}

void Repetition::note_round(abi::LoopId loop, uint32_t lane, SiteId site, uintptr_t frame) {
  settle();
  const uint64_t state = hash_of(std::exchange(state_, 0) + lane, writer_->contents);
  Runner& runner = *current_;
  if (!runner.loop) {
    start_afresh();
    runner.loop = loop;
    runner.frame = frame;
    has_rounds_ = true;
  }
  if (runner.loop != loop || runner.frame != frame) return;
  if (!std::exchange(runner.fresh, {}).empty()) note_memory_news();
  runner.site = site;
  runner.state = state;
  runner.lanes |= lane_bit(lane);
  runner.rounds = std::max<uint64_t>(runner.rounds, ++runner.rounds_of[lane]);
  runner.longest_round = std::max(
      runner.longest_round, runner.steps - std::exchange(runner.steps_at_round, runner.steps));
  runner.repeats = !runner.states.insert(state).second;
  if (!runner.repeats) {
    runner.period = std::max<uint64_t>(runner.period, ++runner.states_of[lane]);
    overflowed_ |= ++states_ > kMaxStates;
    ++news_;
  }
  if (std::exchange(runner.memory_news, memory_news_) != memory_news_ || !runner.repeats)
    runner.rounds_at_news = runner.rounds;
}

void Repetition::note_exit(abi::LoopId loop) {
  if (current_->loop == loop) start_afresh();
}

void Repetition::note_unknown_call() {
  settle();  // It may free what has been written.
  start_afresh();
}

void Repetition::note_allocation(uintptr_t address, uint64_t size) {
  if (!current_->loop) return;
  current_->fresh[address] = size;
  host_ = current_;
}

void Repetition::note_free(uintptr_t address) {
  settle();
  if (current_->fresh.erase(address) == 0) start_afresh();
}

template <class Visit>
void Repetition::for_each_word(uintptr_t address, uint64_t size, const Visit& visit) {
  overflowed_ |= size / kWordBytes > kMaxObservedWords || observed_.size() > kMaxObservedWords;
  while (size > 0 && !overflowed_) {
    const uint64_t skipped = address % kWordBytes;
    const uint64_t piece = std::min(size, kWordBytes - skipped);
    visit(Bytes{address - skipped, low_bytes(~uint64_t{0}, piece) << 8 * skipped});
    address += piece;
    size -= piece;
  }
}

bool Repetition::is_transient(uintptr_t address) const {
  // A copy works for a host thread.
  const auto& fresh =
      (host_ && current_->task->kind == TaskKind::kStream ? host_ : current_)->fresh;
  if (auto above = fresh.upper_bound(address);
      above != fresh.begin() && address - std::prev(above)->first < std::prev(above)->second)
    return true;
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < address &&
         address < current_->frame;
}

void Repetition::note_read(Allocation* allocation, uintptr_t address, uint64_t size, SiteId site) {
  settle();
  if (is_transient(address)) return;
  for_each_word(address, size, [&](Bytes bytes) {
    uint64_t& mask = observed_[bytes.word].mask;
    if ((bytes.mask & ~mask) != 0) note_memory_news();
    mask |= bytes.mask;
    if (!allocation) return;
    const uintptr_t first = bytes.word + std::countr_zero(bytes.mask) / 8;
    list_read(current_->task->kind == TaskKind::kStream ? copied_ : current_->reads,
              {allocation, first - allocation->base, 0,
               static_cast<uint32_t>(std::popcount(bytes.mask) / 8), site});
  });
}

void Repetition::note_write(uintptr_t address, uint64_t size) {
  settle();
  if (is_transient(address)) return;
  for_each_word(address, size, [&](Bytes bytes) {
    const auto observed = observed_.find(bytes.word);
    bytes.mask &= observed == observed_.end() ? 0 : observed->second.mask;
    if (bytes.mask != 0) unsettled_.emplace_back(bytes, word_at(bytes.word));
  });
}

void Repetition::settle() {
  if (unsettled_.empty()) return;
  for (const auto& [bytes, before] : unsettled_) {
    const uint64_t value = word_at(bytes.word) & bytes.mask;
    Observed& observed = observed_[bytes.word];
    observed.changed |= value ^ (before & bytes.mask);
    const uint64_t place = hash_of(bytes.word ^ uint64_t{raw(process_)} << 48, bytes.mask);
    const uint64_t hash = hash_of(place, value);
    memory_ ^= hash_of(bytes.word, word_at(bytes.word) & observed.mask) ^
               hash_of(bytes.word, before & observed.mask);
    writer_->contents ^= hash ^ std::exchange(writer_->latest[place], hash);
  }
  unsettled_.clear();
  if (!writer_->seen.insert(writer_->contents).second) return;
  overflowed_ |= ++states_ > kMaxStates;
  note_memory_news();
}

bool Repetition::is_cyclic(const Task& task) const {
  const auto runner = runners_.find(task.id);
  return runner != runners_.end() && is_cyclic(runner->second);
}

uint64_t Repetition::joint_state() const {
  uint64_t all = memory_;
  for (const auto& [id, runner] : runners_) all = scramble(all ^ runner.state);

  return all;
}

void Repetition::note_time_jump() {
  for (auto& [id, runner] : runners_) {
    if (runner.reads_clock) runner.rounds_at_news = runner.rounds;
  }
}

std::vector<Poller::Read> Repetition::reads_of(const Runner& runner) const {
  std::vector<Poller::Read> reads = runner.reads;
  if (runner.task->kind == TaskKind::kHostThread && reads.empty()) reads = copied_;
  for (Poller::Read& read : reads)
    read.value = read.allocation->last_known_value(read.offset, read.size).value_or(0);
  return reads;
}

bool Repetition::keeps_changing(uintptr_t address, uint32_t size) const {
  const auto observed = observed_.find(address - address % kWordBytes);
  return observed != observed_.end() &&
         low_bytes(observed->second.changed >> 8 * (address % kWordBytes), size) != 0;
}

}  // namespace fenceline
