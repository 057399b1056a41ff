// What happens when nothing can run: a hang that only some hardware has, or a deadlock.
#pragma once

#include <optional>
#include <span>

#include "sim/engine/poller.h"
#include "sim/engine/wavefront.h"

namespace fenceline {

class Stalls {
 public:
  explicit Stalls(Machine& machine) : machine_(machine) {}

  // Makes some task ready by lifting a hardware restriction, or else ends the run.
  void resolve();

  // A write is about to wake a waiting task. If it took a lifted restriction, that is a warning.
  void note_wake(Task& waiter, const ThreadAt& writer);

 private:
  Stall describe() const;
  bool set_lockstep(Lockstep lockstep);

  Machine& machine_;
  std::optional<ActivityId> held_by_queue_;
  Lockstep lockstep_ = Lockstep::kStrict;
};

std::vector<Stall::Word> describe_words(std::span<const Poller::Read> reads);

}  // namespace fenceline
