#include "sim/engine/scheduler.h"

#include "sim/engine/machine.h"

namespace fenceline {
namespace {

constexpr Nanoseconds kBusyTurn = 100'000;

}  // namespace

void Scheduler::ready(Task& task) {
  if (!std::exchange(task.queued, true)) strategy_.add(task);
}

HostThread& Scheduler::run_until_host() {
  while (true) {
    ring_due_alarms();
    Task* task = strategy_.next();
    if (!task) {
      if (alarms_.empty()) {
        machine_.stalls.resolve();
      } else if (std::ranges::none_of(alarms_, [&](const auto& alarm) {
                   return machine_.stalls.free_queue_of(*alarm.second);
                 })) {
        now_ = jumped_to_ = alarms_.begin()->first.first;
      }
      continue;
    }
    task->queued = false;
    ++steps_;
    if (task->kind == TaskKind::kHostThread) return static_cast<HostThread&>(*task);
    task->step();
  }
}

void Scheduler::note_busy_turn(Task& task) {
  if (task.kind == TaskKind::kWavefront) machine_.stalls.free_queue_of(task);
  if (alarms_.empty()) return;
  task.busy_until = std::max(task.busy_until, jumped_to_) + kBusyTurn;
  now_ = std::max(now_, task.busy_until);
}

void Scheduler::set_alarm(Task& task, Nanoseconds time) {
  cancel_alarm(task);
  alarms_[{time, task.id}] = &task;
  alarm_of_[task.id] = time;
}

void Scheduler::cancel_alarm(const Task& task) {
  if (auto alarm = alarm_of_.extract(task.id)) alarms_.erase({alarm.mapped(), task.id});
}

void Scheduler::ring_due_alarms() {
  while (!alarms_.empty() && alarms_.begin()->first.first <= now_) {
    Task& task = *alarms_.begin()->second;
    cancel_alarm(task);
    task.wake();
  }
}

}  // namespace fenceline
