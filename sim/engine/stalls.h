// What happens when nothing can run: a hang that only some hardware has, or a deadlock.
#pragma once

#include <optional>
#include <set>
#include <span>

#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/poller.h"
#include "sim/engine/probes.h"

namespace fenceline {

class Stalls {
 public:
  explicit Stalls(Machine& machine) : machine_(machine) {}

  // Makes some task ready by lifting a hardware restriction, or else ends the run.
  void resolve();
  // The run has deadlocked, and goes on only to explain that.
  bool is_probing() const { return probes_.has_begun(); }
  bool is_adding_room() const { return probes_.is_adding_room(); }

  // A write is about to wake a waiting task. If it took a lifted restriction, that is reported.
  void note_wake(Task& waiter, const ThreadAt& writer);

  // For a wavefront that waits with a time-out, and so never stalls: lets the launch that it holds
  // up in a hardware queue go, if there is one. If its kernel then reads that launch's atomics,
  // that is reported.
  bool free_queue_of(const Task& waiter);
  void note_read(const ThreadAt& reader, ThreadId writer) {
    if (!freed_early_.empty()) check_freed_early(reader, writer);
  }

 private:
  void check_freed_early(const ThreadAt& reader, ThreadId writer);
  void report_queue(ActivityId held, const ThreadAt& waiter);

  Stall describe() const;
  bool set_lockstep(Lockstep lockstep);

  Machine& machine_;
  Probes probes_{machine_};
  std::optional<ActivityId> held_by_queue_;
  std::set<std::pair<ActivityId, ActivityId>> freed_early_;  // The holder, and the held.
  Lockstep lockstep_ = Lockstep::kStrict;
};

std::vector<Stall::Word> describe_words(std::span<const Poller::Read> reads);

}  // namespace fenceline
