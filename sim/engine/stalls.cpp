#include "sim/engine/stalls.h"

#include "sim/engine/gpu/launch.h"
#include "sim/engine/machine.h"
#include "sim/engine/streams/stream.h"

namespace fenceline {
namespace {

ThreadAt waiting_thread(const Task& task) {
  if (task.kind == TaskKind::kWavefront) return static_cast<const Wavefront&>(task).waiting_lane();
  if (task.kind == TaskKind::kStream) return static_cast<const Stream&>(task).waiting_for_value();
  return static_cast<const HostThread&>(task).where();
}

std::optional<ThreadAt> last_atomic_writer(Allocation& allocation, uint64_t offset) {
  const auto& words = allocation.signalling().words;
  const auto word = words.find(offset);
  if (word == words.end()) return std::nullopt;
  const StoreHistory& history = word->second.history;
  // Polls that write back what they read are not of interest.
  size_t index = history.size() - 1;
  while (index > 0 && history[index - 1].value == history[index].value) --index;
  if (index == 0) return std::nullopt;
  return ThreadAt{history[index].writer.stamp.first_thread(), history[index].writer.site};
}

}  // namespace

std::vector<Stall::Word> describe_words(std::span<const Poller::Read> reads) {
  constexpr size_t kMaxWords = 2 * size_t{kWaveSize};
  std::vector<Stall::Word> words;
  for (const Poller::Read& read : reads.first(std::min(reads.size(), kMaxWords))) {
    std::optional<Region> region;
    if (read.allocation->device != kHost) region = static_cast<const Region&>(*read.allocation);
    words.push_back({read.site, region, read.offset, read.size, read.value,
                     last_atomic_writer(*read.allocation, read.offset)});
  }
  return words;
}

Stall Stalls::describe() const {
  Stall stall;
  for (const Device& device : machine_.devices()) {
    for (const Stream* stream : device.streams) stream->describe(stall);
  }
  for (const HostThread& host : machine_.hosts()) host.describe(stall);
  machine_.livelocks().describe(stall);
  return stall;
}

bool Stalls::set_lockstep(Lockstep lockstep) {
  lockstep_ = lockstep;
  bool any = false;
  for (const Device& device : machine_.devices()) {
    for (const Stream* stream : device.streams) {
      if (!stream->launch()) continue;
      stream->launch()->for_each_wavefront(
          [&](Wavefront& wavefront) { any |= wavefront.set_lockstep(lockstep); });
    }
  }
  return any;
}

void Stalls::resolve() {
  for (const Device& device : machine_.devices()) {
    for (Stream* stream : device.streams) {
      held_by_queue_ = stream->leave_shared_queue();
      if (held_by_queue_) return;
    }
  }
  if (!is_probing()) {
    machine_.memory().screen.note_stall();
    if (lockstep_ == Lockstep::kStrict) machine_.observer().on_stall(describe());
    while (lockstep_ != Lockstep::kOff) {
      if (set_lockstep(static_cast<Lockstep>(raw(lockstep_) + 1))) return;
    }
    set_lockstep(Lockstep::kStrict);
  }
  if (machine_.options().probe == Probe::kNone || !probes_.go_on(describe())) machine_.stop();
}

void Stalls::note_wake(Task& waiter, const ThreadAt& writer) {
  if (lockstep_ != Lockstep::kStrict) {
    set_lockstep(Lockstep::kStrict);
    machine_.observer().on_stall_ended();
    machine_.observer().on_incident({LockstepHang{waiting_thread(waiter)}, writer});
  } else if (const auto held = std::exchange(held_by_queue_, std::nullopt)) {
    report_queue(*held, waiting_thread(waiter));
  }
}

void Stalls::report_queue(ActivityId held, const ThreadAt& waiter) {
  machine_.observer().on_incident(
      {SharedQueueHang{waiter, held}, {.site = machine_.registry()[held].site}});
}

bool Stalls::free_queue_of(const Task& waiter) {
  if (waiter.kind != TaskKind::kWavefront) return false;
  const ActivityId holder = machine_.registry()[waiter.group].activity;
  for (Stream* stream : machine_.devices()[raw(waiter.device)].streams) {
    if (const auto held = stream->leave_shared_queue(holder)) {
      freed_early_.emplace(holder, *held);
      return true;
    }
  }
  return false;
}

void Stalls::check_freed_early(const ThreadAt& reader, ThreadId writer) {
  const ActivityId held = machine_.registry()[writer.group()].activity;
  if (freed_early_.erase({machine_.registry()[reader.thread.group()].activity, held}) != 0)
    report_queue(held, reader);
}

}  // namespace fenceline
