// A peer can be late by any amount, so a wait that has a bound can reach it although others could
// run.
#pragma once

#include <deque>
#include <map>

#include "sim/abi/options.h"
#include "sim/model/events.h"
#include "sim/schedule/task.h"

namespace fenceline {

class Machine;

// It numbers such waits as they begin. If the options name one, its workgroup or host thread is
// hurried from then on: it runs before all others, and its time passes at once.
class TimeOuts {
 public:
  TimeOuts(Machine& machine, GiveUp chosen) : machine_(machine), chosen_(chosen) {}

  void begin_wait(Thread thread, SiteId site);
  // The thread has come out of a loop or a call that may give up. Returns whether it is now held
  // until the others have caught up, in which case it has to yield.
  bool leave_wait(const Task& task);

  bool hurries(const Task& task) const { return phase_ == Phase::kHurried && task.group == group_; }
  bool is_hurrying() const { return phase_ == Phase::kHurried; }
  // How much time passes for a hurried task that is busy. It grows with each call.
  Nanoseconds next_stride() { return stride_ = std::min(stride_ + stride_ / 4, kLongestStride); }

  // The rest is for the scheduler.

  // Returns whether it has taken a task that is ready, which the strategy then does not get.
  bool take(Task& task) {
    if (phase_ == Phase::kNone || task.group != group_) return false;
    tasks_.push_back(&task);
    return true;
  }
  // A hurried task to run, or null.
  Task* next() { return is_hurrying() && !tasks_.empty() ? next_hurried() : nullptr; }
  // Gives the strategy the tasks that are held, and returns whether there were any.
  bool release();
  // Returns whether others have been busy for so long since the hurry that its time has to count
  // for them too. Otherwise one that polls would never let a later sleep end.
  bool note_busy_turn();

  std::vector<BoundedWaits> waits() const;

 private:
  enum class Phase : uint8_t { kNone, kHurried, kHeld };
  static constexpr Nanoseconds kLongestStride = Nanoseconds{1} << 40;

  Task* next_hurried();
  void enter(Phase phase);

  Machine& machine_;
  GiveUp chosen_;
  uint64_t count_ = 0;
  std::map<SiteId, BoundedWaits> waits_;
  Phase phase_ = Phase::kNone;
  GroupId group_{};
  std::deque<Task*> tasks_;
  uint64_t steps_ = 0;  // In this phase.
  Nanoseconds stride_ = 10'000;
};

}  // namespace fenceline
