// Runs one task at a time, and keeps virtual time.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "sim/abi/abi.h"
#include "sim/engine/time_outs.h"
#include "sim/schedule/strategy.h"

namespace fenceline {

class HostThread;

enum class CompletionId : uint64_t {};

// There is no scheduler thread: the host thread that yields steps the GPUs on its own stack
// until the strategy chooses a host thread, and then hands over to it.
class Scheduler {
 public:
  Scheduler(Machine& machine, Strategy& strategy, GiveUp give_up)
      : time_outs(machine, give_up), machine_(machine), strategy_(strategy) {}

  TaskId new_task_id() { return TaskId{tasks_++}; }

  CompletionId new_completion_id() { return CompletionId{completions_++}; }

  // Does nothing if the task is ready already.
  void ready(Task& task);

  // The same for a task that has been waiting. A probe that adds room runs those last: each of many
  // arrivals would
  // wake them all again.
  void ready_after_wait(Task& task);
  // Wakes one of many that wait for one word. It is put off too, but only for a time.
  void wake_in_crowd(Task& task);
  // Gives the strategy those tasks, and returns whether there were any.
  bool take_up_put_off();
  // Steps tasks, beginning with `first` if it is given, until it comes to a host thread or to one
  // that another process has to step. It returns that one.
  Task& run_until_host(Task* first);

  uint64_t steps() const { return steps_; }

  Nanoseconds now() const { return now_; }
  void pass_time(Nanoseconds time) { now_ += time; }
  // Lets time pass for sleepers, for a task that polls without ever being seen to wait.
  // Tasks poll side by side, so their time does not add up.
  void note_busy_turn(Task& task);

  // The end of a time-out is patient: it comes only when the others wait or poll too, and not
  // because their work takes time.
  enum class Alarm : uint8_t { kPrompt, kPatient };
  // Wakes the task at `time`. A task has at most one alarm.
  void set_alarm(Task& task, Nanoseconds time, Alarm kind);
  void cancel_alarm(const Task& task);
  bool has_alarm(const Task& task) const { return alarm_of_.contains(task.id); }
  // The earliest of the tasks that `counts` accepts.
  std::optional<Nanoseconds> first_alarm(const std::function<bool(const Task&)>& counts) const;
  // Lets the time come, as it would if all tasks waited.
  void jump_to(Nanoseconds time);

  // Roughly what the run has cost so far, in accesses.
  uint64_t effort() const;

  TimeOuts time_outs;

 private:
  Task* next_task();
  void ring_due_alarms();
  void ring(Task& task);
  // These return whether there was one.
  bool jump_to_first_alarm();
  bool jump_to_hurried_alarm();

  Machine& machine_;
  Strategy& strategy_;
  uint32_t tasks_ = 0;
  uint64_t completions_ = 0;
  uint64_t steps_ = 0;
  uint64_t jumps_ = 0;  // To an alarm, because nothing could run.
  Nanoseconds now_ = 0;
  Nanoseconds jumped_to_ = 0;
  Nanoseconds waited_to_ = 0;  // How far waiting and polling alone have taken the time.
  std::array<std::map<std::pair<Nanoseconds, TaskId>, Task*>, 2> alarms_;  // By their kind.
  std::map<TaskId, Nanoseconds> alarm_of_;
  std::vector<Task*> put_off_;
  std::optional<uint64_t> crowd_since_;  // In steps.
  bool is_waking_crowd_ = false;
};

}  // namespace fenceline
