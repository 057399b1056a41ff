#include "sim/threaded/workgroup.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstring>

namespace fenceline::threaded {
namespace {

// An executor's own fibers may have a few kilobytes, and the checkers run on these stacks too.
constexpr size_t kStackBytes = size_t{512} << 10;
constexpr std::chrono::milliseconds kNap{5};
// A loop that gives up after fewer polls than this is not taken for a hang.
constexpr uint64_t kNapsInStall = 200;

thread_local Workgroup* own = nullptr;
thread_local bool in_kernel = false;

}  // namespace

Workgroup::Pause::Pause() { in_kernel = false; }
Workgroup::Pause::~Pause() { in_kernel = true; }

Workgroup* Workgroup::current() { return in_kernel ? own : nullptr; }

Workgroup::Workgroup(const Launch& launch, ActivityId activity, uint64_t index,
                     const VectorClock& start)
    : group(Monitor::get().registry, activity, index,
            launch.block[0] * launch.block[1] * launch.block[2], start),
      launch_(launch),
      waves_(group.waves()),
      items_(group.size) {
  const Dim3 at = monitor_.registry[activity].grid.coordinates(index);
  index_ = {at.x, at.y, at.z};
  for (uint32_t wave = 0; wave < group.waves(); ++wave) waves_[wave].live = group.lanes_of(wave);
}

void Workgroup::run() {
  own = this;
  const size_t bytes = group.size * kStackBytes;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    const Lock lock(monitor_.mutex);
    monitor_.checkers.on_incident(
        {LimitReached{.which = LimitReached::Which::kAddressSpace, .amount = bytes},
         {thread().id()}});
    monitor_.stop();
  }
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  stacks_ = static_cast<char*>(memory);
  launch_.run_workgroup(launch_, index_, [this] { run_item(); });
  munmap(memory, bytes);
}

// Moves to a stack of its own. Both contexts lie at the far end of that.
void Workgroup::run_item() {
  running_ = started_++;
  auto* contexts = reinterpret_cast<ucontext_t*>(stacks_ + (running_ + 1) * kStackBytes) - 2;
  getcontext(&contexts[0]);
  contexts[0].uc_stack = {stacks_ + running_ * kStackBytes, 0,
                          kStackBytes - 2 * sizeof(ucontext_t)};
  contexts[0].uc_link = &contexts[1];
  makecontext(&contexts[0], [] { own->run_kernel(); }, 0);
  swapcontext(&contexts[1], &contexts[0]);
}

void Workgroup::run_kernel() {
  const uint32_t self = running_;
  items_[self].base = __builtin_frame_address(0);
  in_kernel = true;
  launch_.kernel();
  in_kernel = false;
  {
    const Lock lock(monitor_.mutex);
    Wave& wave = waves_[self / kWaveSize];
    wave.live &= ~lane_bit(self % kWaveSize);
    items_[self].polled.reset();
    --live_;
    idle_turns_ = 0;
    complete_meetings(wave);
  }
  // The executor would start a fiber again if it were passed to after it had returned.
  while (!ending_) {
    pass_on();
    ending_ |= self == 0 && live_ == 0;
  }
}

// Once every fiber has had two turns and done nothing new, only another thread can help.
void Workgroup::pass_on() {
  if (++idle_turns_ > 2 * uint64_t{group.size} + 2 && live_ != 0) {
    idle_turns_ = 0;
    Lock lock(monitor_.mutex);
    if (std::exchange(progress_seen_, monitor_.progress()) != monitor_.progress()) {
      naps_ = 0;
      visited_.clear();
    } else if (monitor_.progressed.wait_for(lock, kNap) == std::cv_status::timeout) {
      ++naps_;
      ++rests_;
    }
  }
  const uint32_t self = running_;
  launch_.pass_on();
  running_ = self;
}

bool Workgroup::is_stalled(Stall& stall) const {
  if (naps_ < kNapsInStall || progress_seen_ != monitor_.progress()) return false;
  for (uint32_t index = 0; index < group.size; ++index) {
    const std::optional<Stall::Word>& word = items_[index].polled;
    if (word)
      stall.polls.push_back(
          {{wave_of(group.id, index / kWaveSize), lane_bit(index % kWaveSize), word->site},
           {*word}});
  }
  return true;
}

// Follows the frame pointers, with which programs are built.
SiteId Workgroup::site_of(const void* frame, Site site) const {
  ReturnAddresses addresses;
  for (const void* base = items_[running_].base; frame < base;) {
    const auto* words = static_cast<const uintptr_t*>(frame);
    addresses.push_back(words[1]);
    const auto* outer = std::bit_cast<const void*>(words[0]);
    frame = outer > frame ? outer : base;
  }
  return monitor_.sites.find(addresses, std::move(site));
}

void Workgroup::access(const void* frame, uintptr_t address, uint64_t size, bool writes) {
  if (!monitor_.memory.holds(address)) return;
  const Pause pause;
  const Lock lock(monitor_.mutex);
  if (!monitor_.memory.access(thread(), site_of(frame, {}), address, size, writes)) monitor_.stop();
  if (writes) idle_turns_ = naps_ = 0;
}

uint64_t Workgroup::atomic(const void* frame, const Atomic& operation) {
  const Pause pause;
  Lock lock(monitor_.mutex);
  const SiteId site = site_of(frame, {.op = op_of(operation.kind),
                                      .order = order_of(operation.order),
                                      .failure_order = order_of(operation.failure_order),
                                      .scope = scope_of(operation.scope),
                                      .size = operation.size});
  Item& item = items_[running_];
  const auto address = reinterpret_cast<uintptr_t>(operation.address);
  const bool again = item.polled && item.polled->site == site &&
                     item.polled->region->base + item.polled->offset == address;
  if (!again) item.last_read.reset();
  const std::optional<Memory::Outcome> outcome =
      monitor_.memory.atomic(thread(), site, operation, item.last_read);
  if (!outcome) monitor_.stop();
  if (outcome->changed) {
    item.polled.reset();
    idle_turns_ = 0;
    monitor_.note_progress();
    return outcome->old;
  }
  // A loop over many words is work, until it comes round to one again.
  if (visited_.emplace(site, address).second) idle_turns_ = naps_ = 0;
  item.polled = outcome->word;
  lock.unlock();
  // A thread that polls sits out its turns, without the lock, until the word changes or time
  // passes.
  const uint64_t rests = rests_;
  do {
    pass_on();
  } while (again && rests == rests_ &&
           std::memcmp(operation.address, &outcome->old, operation.size) == 0);
  return outcome->old;
}

void Workgroup::fence(const void* frame, Order order) {
  const Pause pause;
  const Lock lock(monitor_.mutex);
  const Lanes lane{group, running_ / kWaveSize, lane_bit(running_ % kWaveSize)};
  monitor_.checkers.on_fence(
      group, {thread().id().wave, lane.mask, site_of(frame, {.op = Op::kFence, .order = order})});
  if (order == Order::kSeqCst) return monitor_.memory.seq_cst.seq_cst_fence(lane, Scope::kSystem);
  fenceline::fence(lane, order, Scope::kSystem);
}

void Workgroup::complete_meetings(Wave& wave) {
  if (wave.at_sync != 0 && wave.at_sync == wave.live) {
    const auto index = static_cast<uint32_t>(&wave - waves_.data());
    monitor_.checkers.on_fence(group, {wave_of(group.id, index), wave.live, wave.sync_site});
    fenceline::fence({group, index, wave.live}, Order::kAcqRel, Scope::kWavefront);
    wave.passed = wave.offered;
    wave.at_sync = idle_turns_ = 0;
    ++wave.syncs;
  }
  if (live_ == 0 ||
      std::ranges::any_of(waves_, [](const Wave& one) { return one.at_barrier != one.live; }))
    return;
  std::vector<LanesAt> places;
  std::vector<BarrierArrival> arrivals;
  for (Wave& one : waves_) {
    places.push_back({wave_of(group.id, places.size()), one.live, barrier_site_});
    arrivals.push_back({std::exchange(one.at_barrier, 0), one.live, true});
  }
  monitor_.checkers.on_barrier(group, places);
  barrier(group, arrivals);
  idle_turns_ = 0;
  ++barriers_;
}

void Workgroup::sync_workgroup(const void* frame) {
  const Pause pause;
  const uint64_t before = barriers_;
  {
    const Lock lock(monitor_.mutex);
    Wave& wave = waves_[running_ / kWaveSize];
    if (std::ranges::all_of(waves_, [](const Wave& one) { return one.at_barrier == 0; }))
      barrier_site_ = site_of(frame, {.op = Op::kBarrier, .fenced = true});
    wave.at_barrier |= lane_bit(running_ % kWaveSize);
    items_[running_].polled.reset();
    complete_meetings(wave);
  }
  while (barriers_ == before) pass_on();
}

uint64_t Workgroup::sync_wavefront(const void* frame, uint64_t value) {
  const Pause pause;
  Wave& wave = waves_[running_ / kWaveSize];
  const uint64_t before = wave.syncs;
  {
    const Lock lock(monitor_.mutex);
    if (wave.at_sync == 0)
      wave.sync_site =
          site_of(frame, {.op = Op::kFence, .order = Order::kAcqRel, .scope = Scope::kWavefront});
    if (running_ % kWaveSize == first_lane(wave.live)) wave.offered = value;
    wave.at_sync |= lane_bit(running_ % kWaveSize);
    items_[running_].polled.reset();
    complete_meetings(wave);
  }
  while (wave.syncs == before) pass_on();
  return wave.passed;
}

}  // namespace fenceline::threaded
