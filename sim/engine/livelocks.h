// Finds hangs in which tasks keep running: loops that poll in turn, take locks, count or sleep.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "sim/engine/repetition.h"
#include "sim/model/events.h"

namespace fenceline {

class Machine;

// When no wavefront or thread has begun or ended for long, it watches the loops for a while. If
// they only repeat themselves, it takes the tasks from the strategy and gives each the chances that
// hardware would: to run alone, to be interleaved at random, and to reach any deadline. If that
// brings no news either, it freezes them, and the run has stalled like any other.
class Livelocks {
 public:
  explicit Livelocks(Machine& machine) : machine_(machine) {}

  // Null unless loops are being watched.
  Repetition* repetition() const { return repetition_.get(); }
  // Then there is one order of tasks, and loads read the newest values.
  bool is_in_charge() const { return in_charge_; }
  bool has_frozen() const { return !frozen_.empty(); }

  // Something has happened that cannot happen for ever.
  void note_progress();
  // Something has happened that the frozen tasks might notice.
  void thaw() {
    if (has_frozen()) wake_frozen();
  }
  // Adds the frozen tasks, in place of what they have said of themselves.
  void describe(Stall& stall) const;

  // The rest is for the scheduler, which counts its `effort`.
  void before_step(uint64_t effort) {
    if (effort >= next_look_) look(effort);
  }
  // Returns whether it has taken a task that is ready, which the strategy then does not get.
  bool take(Task& task);
  // The task to run while it is in charge, or null for the scheduler to look again.
  Task* next();
  void begin_step(Task& task);

 private:
  static constexpr uint64_t kFirstLook = 4'000'000;

  struct Frozen {
    Task* task = nullptr;
    Stall::Poll poll;
  };

  void look(uint64_t effort);
  void stop_watching();
  void take_charge();
  bool all_are_cyclic() const;
  bool goes_on_with_turn() const;
  Task* next_at_random();
  void end_pass();
  void jump_to(Nanoseconds time);
  void jump_to_first_alarm();
  bool let_time_pass();
  void freeze();
  void wake_frozen();

  Machine& machine_;
  uint64_t progress_at_ = 0;  // These three are efforts.
  uint64_t next_look_ = kFirstLook;
  uint64_t looked_at_ = 0;
  int64_t allowance_ = 0;  // What is left to spend on tasks that do not repeat themselves.

  std::unique_ptr<Repetition> repetition_;
  const Repetition::Runner* runner_ = nullptr;  // Of the latest step.
  uint64_t news_ = 0;                           // As of the latest pass.
  uint64_t memory_news_ = 0;                    // As of the latest step.
  uint64_t steps_in_pass_ = 0;
  uint64_t pass_ = 0;
  uint64_t first_pass_ = 0;  // Tasks that have not run since this one are no part of the livelock.
  uint64_t patience_ = 0;    // In passes, until `first_pass_` moves on without news.

  bool in_charge_ = false;
  std::deque<Task*> ready_;
  size_t turns_left_ = 0;  // In this pass.
  Task* turn_ = nullptr;
  uint64_t rounds_before_turn_ = 0;
  uint64_t state_before_turn_ = 0;
  uint64_t steps_in_turn_ = 0;
  uint64_t quiet_passes_ = 0;
  uint64_t repeated_passes_ = 0;
  std::set<uint64_t> joint_states_;  // At the ends of the passes since the random steps.
  uint64_t random_steps_left_ = 0;
  uint64_t rolls_ = 0;
  Nanoseconds stride_ = 0;

  std::vector<Frozen> frozen_;
};

}  // namespace fenceline
