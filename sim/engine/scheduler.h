// Runs one task at a time, and keeps virtual time.
#pragma once

#include <map>

#include "sim/model/abi.h"
#include "sim/schedule/strategy.h"

namespace fenceline {

class HostThread;

enum class CompletionId : uint64_t {};

// There is no scheduler thread: the host thread that gives way steps the GPUs on its own stack
// until the strategy chooses a host thread, and then hands over to it.
class Scheduler {
 public:
  Scheduler(Machine& machine, Strategy& strategy) : machine_(machine), strategy_(strategy) {}

  TaskId new_task_id() { return TaskId{tasks_++}; }

  CompletionId new_completion_id() { return CompletionId{completions_++}; }

  // Does nothing if the task is ready already.
  void ready(Task& task);

  // Steps other tasks until a host thread is chosen, and returns it.
  HostThread& run_until_host();

  uint64_t steps() const { return steps_; }

  Nanoseconds now() const { return now_; }
  void pass_time(Nanoseconds time) { now_ += time; }
  // Lets time pass for sleepers, for a task that polls without ever being seen to wait.
  // Tasks poll side by side, so their time does not add up.
  void note_busy_turn(Task& task);

  // Wakes the task at `time`. A task has at most one alarm.
  void set_alarm(Task& task, Nanoseconds time);
  void cancel_alarm(const Task& task);

 private:
  void ring_due_alarms();

  Machine& machine_;
  Strategy& strategy_;
  uint32_t tasks_ = 0;
  uint64_t completions_ = 0;
  uint64_t steps_ = 0;
  Nanoseconds now_ = 0;
  Nanoseconds jumped_to_ = 0;
  std::map<std::pair<Nanoseconds, TaskId>, Task*> alarms_;
  std::map<TaskId, Nanoseconds> alarm_of_;
};

}  // namespace fenceline
