#include "sim/engine/scheduler.h"

#include <fpu_control.h>
#include <xmmintrin.h>

#include "sim/engine/machine.h"
#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

constexpr Nanoseconds kBusyTurn = 100'000;
constexpr uint64_t kEffortPerStep = 20;
// So a crowd's looks at a word that keeps changing are a small share of all steps.
constexpr uint64_t kStepsPerPutOff = 64;
// Far more than it costs: a loop that sleeps may print a line each time.
constexpr uint64_t kEffortPerJump = 20'000;

// Kernels run on a host thread's stack. While there is one of these, that thread's rounding mode,
// traps and flushing of denormals are set aside, and its exception flags stay as they are.
class GpuArithmetic {
 public:
  GpuArithmetic() {
    _FPU_GETCW(x87_);
    set(_MM_MASK_MASK | (sse_ & _MM_EXCEPT_MASK), _FPU_DEFAULT);
  }
  ~GpuArithmetic() { set(sse_, x87_); }

 private:
  void set(unsigned sse, fpu_control_t x87) const {
    if (_mm_getcsr() != sse) _mm_setcsr(sse);
    if (x87_ != _FPU_DEFAULT) _FPU_SETCW(x87);
  }

  unsigned sse_ = _mm_getcsr();
  fpu_control_t x87_ = 0;
};

}  // namespace

void Scheduler::ready(Task& task) {
  if (!std::exchange(task.queued, true) && !time_outs.take(task) &&
      !machine_.livelocks().take(task))
    strategy_.add(task);
}

void Scheduler::ready_after_wait(Task& task) {
  if (!(is_waking_crowd_ || machine_.stalls().is_adding_room()) ||
      machine_.livelocks().is_in_charge())
    return ready(task);
  if (!std::exchange(task.queued, true)) put_off_.push_back(&task);
}

void Scheduler::wake_in_crowd(Task& task) {
  is_waking_crowd_ = machine_.options().give_up.wait == 0 && !strategy_.needs_stable_steps() &&
                     !machine_.stalls().is_adding_room();
  if (is_waking_crowd_ && !crowd_since_) crowd_since_ = steps_;
  task.wake();
  is_waking_crowd_ = false;
}

bool Scheduler::take_up_put_off() {
  crowd_since_.reset();
  const std::vector<Task*> tasks = std::exchange(put_off_, {});
  for (Task* task : tasks) strategy_.add(*task);
  return !tasks.empty();
}

uint64_t Scheduler::effort() const {
  return machine_.budget().work() + kEffortPerStep * steps_ + kEffortPerJump * jumps_;
}

Task* Scheduler::next_task() {
  FENCELINE_DCHECK(alarm_of_.size() == alarms_[0].size() + alarms_[1].size());
  FENCELINE_DCHECK(jumped_to_ <= now_ && waited_to_ <= now_);
  if (!alarm_of_.empty()) ring_due_alarms();
  Livelocks& livelocks = machine_.livelocks();
  if (Task* hurried = time_outs.next()) {
    livelocks.note_progress();
    return hurried;
  }
  if (time_outs.is_hurrying() && jump_to_hurried_alarm()) return nullptr;
  livelocks.before_step(effort());
  if (livelocks.is_in_charge()) return livelocks.next();
  if (crowd_since_ && steps_ - *crowd_since_ > kStepsPerPutOff * put_off_.size()) take_up_put_off();
  if (Task* task = strategy_.next()) return task;
  if (take_up_put_off()) return nullptr;
  if (!time_outs.release() && !jump_to_first_alarm()) machine_.stalls().resolve();
  return nullptr;
}

Task& Scheduler::run_until_host(Task* first) {
  const GpuArithmetic arithmetic;
  if (first) first->step();
  while (true) {
    if (machine_.is_stop_requested()) machine_.stop_at({LimitReached::Which::kStopRequest});
    Task* task = next_task();
    if (!task) continue;
    FENCELINE_DCHECK(task->queued && !machine_.wavefront());
    task->queued = false;
    const bool is_host = task->kind == TaskKind::kHostThread;
    if (is_host && static_cast<HostThread*>(task)->exited) continue;
    ++steps_;
    if (machine_.livelocks().repetition()) machine_.livelocks().begin_step(*task);
    if (is_host || (machine_.registry().has_ranks && !machine_.can_step(*task))) return *task;
    task->step();
  }
}

void Scheduler::note_busy_turn(Task& task) {
  if (crowd_since_ && !machine_.livelocks().is_in_charge()) take_up_put_off();
  if (time_outs.hurries(task)) {
    task.spins = 0;
    return pass_time(time_outs.next_stride());
  }
  if (time_outs.note_busy_turn()) jump_to(now_);
  if (task.kind == TaskKind::kWavefront) machine_.stalls().free_queue_of(task);
  if (alarm_of_.empty()) return;
  task.busy_until = std::max(task.busy_until, jumped_to_) + kBusyTurn;
  waited_to_ = std::max(waited_to_, task.busy_until);
  now_ = std::max(now_, task.busy_until);
}

void Scheduler::set_alarm(Task& task, Nanoseconds time, Alarm kind) {
  machine_.note_order_observed();
  cancel_alarm(task);
  alarms_[raw(kind)][{time, task.id}] = &task;
  alarm_of_[task.id] = time;
}

void Scheduler::cancel_alarm(const Task& task) {
  const auto alarm = alarm_of_.extract(task.id);
  if (!alarm) return;
  for (auto& of_kind : alarms_) of_kind.erase({alarm.mapped(), task.id});
}

void Scheduler::ring(Task& task) {
  cancel_alarm(task);
  task.alarm_rang = true;
  task.wake();
}

void Scheduler::ring_due_alarms() {
  for (const auto& [kind, reached] :
       {std::pair{Alarm::kPrompt, now_}, {Alarm::kPatient, waited_to_}}) {
    const auto& alarms = alarms_[raw(kind)];
    while (!alarms.empty() && alarms.begin()->first.first <= reached) ring(*alarms.begin()->second);
  }
}

bool Scheduler::jump_to_first_alarm() {
  Nanoseconds first = UINT64_MAX;
  for (const auto& alarms : alarms_) {
    for (const auto& [when, task] : alarms) {
      if (machine_.stalls().free_queue_of(*task)) return true;
      first = std::min(first, when.first);
    }
  }
  if (alarm_of_.empty()) return false;
  ++jumps_;
  jump_to(first);
  return true;
}

void Scheduler::jump_to(Nanoseconds time) {
  waited_to_ = std::max(waited_to_, time);
  now_ = jumped_to_ = std::max(now_, time);
}

std::optional<Nanoseconds> Scheduler::first_alarm(
    const std::function<bool(const Task&)>& counts) const {
  std::optional<Nanoseconds> first;
  for (const auto& alarms : alarms_) {
    const auto found =
        std::ranges::find_if(alarms, [&](const auto& alarm) { return counts(*alarm.second); });
    if (found != alarms.end()) first = std::min(first.value_or(UINT64_MAX), found->first.first);
  }
  return first;
}

bool Scheduler::jump_to_hurried_alarm() {
  for (const auto& alarms : alarms_) {
    for (const auto& [when, task] : alarms) {
      if (!time_outs.hurries(*task)) continue;
      now_ = std::max(now_, when.first);
      ring(*task);
      return true;
    }
  }
  return false;
}

}  // namespace fenceline
