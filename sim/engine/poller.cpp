#include "sim/engine/poller.h"

#include "sim/engine/scheduler.h"

namespace fenceline {
namespace {

// An iteration that reads more than this is taken to be work.
constexpr size_t kMaxReads = size_t{1} << 16;

}  // namespace

void Poller::note_read(Allocation& allocation, uint64_t offset, uint64_t size, SiteId site) {
  while (size > 0 && recording()) {
    const auto piece = static_cast<uint32_t>(std::min(size, kWordBytes - offset % kWordBytes));
    const bool repeated = reads_.size() > probes_.back().first_read &&
                          reads_.back().allocation == &allocation &&
                          reads_.back().offset == offset && reads_.back().site == site &&
                          reads_.back().value == allocation.value_at(offset, piece);
    if (!repeated)
      reads_.push_back({&allocation, offset, allocation.value_at(offset, piece), piece, site});
    if (reads_.size() > kMaxReads) leave_loops_before(UINT32_MAX);
    offset += piece;
    size -= piece;
  }
}

void Poller::note_needs(Needs needs) {
  for (Probe& probe : probes_) {
    probe.needs.barrier |= needs.barrier;
    probe.needs.clock |= needs.clock;
  }
}

void Poller::invalidate() {
  for (Probe& probe : probes_) probe.invalidated = true;
  shorten_naps();
}

void Poller::drop_probe() {
  probes_.pop_back();
  if (probes_.empty()) reads_.clear();
}

void Poller::restart(uint64_t context) {
  const uint32_t position = probes_.back().position;
  drop_probe();
  probes_.push_back({.position = position, .context = context, .first_read = reads_.size()});
}

bool Poller::idle(uint32_t position, bool unchanged, uint64_t context) {
  leave_loops_before(position);
  const bool recorded = recording() && probes_.back().position == position;
  if (!unchanged) {
    if (recorded) drop_probe();
    note_change();
    return false;
  }
  if (!recorded) {
    probes_.push_back({.position = position, .context = context, .first_read = reads_.size()});
    return false;
  }
  const Probe& probe = probes_.back();
  const auto still_holds = [](const Read& read) {
    return read.allocation->value_at(read.offset, read.size) == read.value;
  };
  if (!probe.invalidated && probe.context == context &&
      std::ranges::all_of(std::span(reads_).subspan(probe.first_read), still_holds)) {
    return true;
  }
  restart(context);
  return false;
}

void Poller::watch_reads(Task& task, std::span<const Read> reads) {
  // Lanes mostly read neighbouring words, so each is likely to go after the one before.
  Allocation::Watchers* watchers = nullptr;
  Allocation::Watchers::iterator next;
  for (const Read& read : reads) {
    if (Allocation::Watchers* own = &read.allocation->signalling().watchers; own != watchers)
      next = (watchers = own)->end();
    next = watchers->try_emplace(next, {read.offset, task.id}, &task, read.size);
    next->second.size = std::max(next->second.size, read.size);
    ++next;
  }
  watched_.insert(watched_.end(), reads.begin(), reads.end());
}

bool Poller::watch(Task& task, Scheduler& scheduler, uint64_t budget) {
  watch_reads(task, std::span(reads_).subspan(probes_.back().first_read));
  std::optional<Nanoseconds> wait = needs().clock ? next_nap() : std::nullopt;
  budget_ = budget;
  if (budget < kLongestNap / iteration_)
    wait = std::min(wait.value_or(kLongestNap), budget * iteration_);
  task.alarm_rang = false;
  if (wait) scheduler.set_alarm(task, scheduler.now() + *wait, Scheduler::Alarm::kPatient);
  return wait.has_value();
}

uint64_t Poller::take_skipped(Task& task, Nanoseconds now) {
  const uint64_t budget = std::exchange(budget_, abi::kNoBudget);
  const Nanoseconds waited = now - std::exchange(iteration_end_, now);
  return task.alarm_rang && budget != abi::kNoBudget ? std::min(waited / iteration_, budget - 1)
                                                     : 0;
}

void Poller::unwatch(Task& task) {
  Allocation::Watchers* watchers = nullptr;
  Allocation::Watchers::iterator next;
  for (const Read& read : watched_) {
    if (read.allocation->last_known_value(read.offset, read.size).value_or(read.value) !=
        read.value)
      shorten_naps();
    const std::pair key{read.offset, task.id};
    Allocation::Watchers* own = &read.allocation->signalling().watchers;
    if (std::exchange(watchers, own) != own || next == own->end() || next->first != key)
      next = own->find(key);
    if (next != own->end()) next = own->erase(next);
  }
  watched_.clear();
}

}  // namespace fenceline
