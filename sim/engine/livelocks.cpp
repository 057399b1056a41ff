#include "sim/engine/livelocks.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "sim/engine/gpu/wavefront.h"
#include "sim/engine/machine.h"

namespace fenceline {
namespace {

// Watching slows a run, so tasks that make news get only a share of the effort since the latest
// progress. A write that is news costs extra, which ends the watch of a computation early.
constexpr uint64_t kShareOfEffort = 4;
constexpr int64_t kCostOfMemoryNews = 100;
constexpr uint64_t kFreeSteps = 16;  // For each task, so that a large grid can be watched too.

constexpr uint64_t kStepsPerPassivePass = 64;
constexpr uint64_t kFirstPatience = 8;
constexpr uint64_t kStepsPerTurn = 256;  // Without a round that repeats.

constexpr uint64_t kStepsToNextNap = 32;
// Passes in which each task runs alone come before and after the random steps. It takes one to
// bring all tasks to the top of their loops, where they hold no lock.
constexpr uint64_t kPassesBeforeRandom = 2;
constexpr uint64_t kRepeatedPasses = 3;
constexpr uint64_t kRandomSteps = 4096;
constexpr uint64_t kRandomStepsPerTask = 4;
constexpr uint64_t kRandomStepsPerAlarm = 32;

// A deadline is not known, so strides grow by a quarter: it is not overshot by much.
constexpr Nanoseconds kFirstStride = 10'000;
constexpr Nanoseconds kLastStride = Nanoseconds{1} << 48;
constexpr uint64_t kStrideCutByNews = 2;

uint64_t patience_in_steps(const Repetition::Runner& runner) {
  return std::max(kStepsPerTurn, 2 * runner.longest_round);
}

// A host thread that is between two naps is not left behind, or a monitor would take it for dead.
bool has_woken(const Task* task) { return task->kind == TaskKind::kHostThread && task->alarm_rang; }

bool is_repeating(const Repetition::Runner& runner) {
  return runner.repeats && runner.steps - runner.steps_at_round < patience_in_steps(runner);
}

}  // namespace

void Livelocks::note_progress() {
  if (repetition_) stop_watching();
  progress_at_ = machine_.scheduler().effort();
  next_look_ = progress_at_ + kFirstLook;
}

void Livelocks::stop_watching() {
  repetition_.reset();
  runner_ = nullptr;
  in_charge_ = false;
  machine_.port().watching = 0;
  machine_.watch_memory(nullptr);
  for (Task* task : std::exchange(ready_, {})) machine_.strategy().add(*task);
  const uint64_t effort = machine_.scheduler().effort();
  next_look_ = effort + (effort - progress_at_);
}

void Livelocks::look(uint64_t effort) {
  const uint64_t spent = effort - std::exchange(looked_at_, effort);
  if (!repetition_) {
    repetition_ = std::make_unique<Repetition>();
    allowance_ = static_cast<int64_t>((effort - progress_at_) / kShareOfEffort);
    next_look_ = news_ = memory_news_ = steps_in_pass_ = pass_ = first_pass_ = 0;
    patience_ = kFirstPatience;
    return;
  }
  if (!runner_) return;
  const bool is_free = runner_->task->kind == TaskKind::kStream || is_repeating(*runner_) ||
                       (runner_->loop && runner_->steps <= kFreeSteps);
  if (!is_free) {
    const uint64_t news = repetition_->memory_news() - memory_news_;
    allowance_ -= static_cast<int64_t>(spent) + kCostOfMemoryNews * static_cast<int64_t>(news);
  }
  memory_news_ = repetition_->memory_news();
  if (allowance_ < 0 || repetition_->has_overflowed()) return stop_watching();
  if (in_charge_ || steps_in_pass_ < kStepsPerPassivePass) return;

  first_pass_ = pass_++;
  steps_in_pass_ = 0;
  if (std::exchange(news_, repetition_->news()) == repetition_->news() &&
      repetition_->has_rounds() && all_are_cyclic())
    take_charge();
}

void Livelocks::begin_step(Task& task) {
  Repetition::Runner& runner = repetition_->begin_step(task, process_of(task).id);
  runner.last_pass = pass_;
  runner_ = &runner;
  ++steps_in_pass_;
  machine_.port().watching = 1;
  if (repetition_->has_rounds()) machine_.watch_memory(repetition_.get());
}

bool Livelocks::all_are_cyclic() const {
  return std::ranges::all_of(repetition_->runners(), [&](const auto& entry) {
    const Repetition::Runner& runner = entry.second;
    return runner.last_pass < first_pass_ || runner.task->kind == TaskKind::kStream ||
           repetition_->is_cyclic(runner);
  });
}

void Livelocks::take_charge() {
  if (machine_.scheduler().time_outs.release() || machine_.scheduler().take_up_put_off())
    return note_progress();
  std::ranges::copy(machine_.strategy().surrender(), std::back_inserter(ready_));
  in_charge_ = true;
  first_pass_ = pass_;
  turns_left_ = ready_.size();
  turn_ = nullptr;
  quiet_passes_ = random_steps_left_ = 0;
  stride_ = kFirstStride;
}

// The task whose turn it is stays in front, and the streams that it may wait for go before it.
bool Livelocks::take(Task& task) {
  if (!in_charge_) return false;
  task.spins = 0;
  if (task.kind == TaskKind::kStream) {
    ready_.push_front(&task);
  } else if (&task == turn_) {
    ready_.insert(std::ranges::find_if(
                      ready_, [](const Task* one) { return one->kind != TaskKind::kStream; }),
                  &task);
  } else {
    ready_.push_back(&task);
  }
  return true;
}

bool Livelocks::goes_on_with_turn() const {
  const Repetition::Runner& runner = repetition_->runners().at(turn_->id);
  if (has_woken(turn_) && steps_in_turn_ < kStepsToNextNap) return true;
  if (!is_repeating(runner)) return steps_in_turn_ < patience_in_steps(runner);
  // One that goes round by itself ends each turn where it began, so that passes repeat as a whole.
  const uint64_t rounds = runner.rounds - rounds_before_turn_;
  return rounds == 0 || (rounds < runner.lap() && runner.state != state_before_turn_);
}

Task* Livelocks::next() {
  if (random_steps_left_ > 0) return next_at_random();
  const auto pop = [&] {
    Task* task = ready_.front();
    ready_.pop_front();
    return task;
  };
  if (!ready_.empty() && ready_.front()->kind == TaskKind::kStream) return pop();
  if (!ready_.empty() && ready_.front() == turn_) {
    ++steps_in_turn_;
    if (goes_on_with_turn()) return pop();
    ready_.push_back(pop());
  }
  turn_ = nullptr;
  if (turns_left_ == 0 || ready_.empty()) {
    end_pass();
    return nullptr;
  }
  if (ready_.front()->kind == TaskKind::kStream) return pop();
  --turns_left_;
  turn_ = pop();
  steps_in_turn_ = 0;
  const auto known = repetition_->runners().find(turn_->id);
  const bool is_known = known != repetition_->runners().end();
  rounds_before_turn_ = is_known ? known->second.rounds : 0;
  state_before_turn_ = is_known ? known->second.state : 0;
  return turn_;
}

Task* Livelocks::next_at_random() {
  --random_steps_left_;
  const uint64_t roll = scramble(++rolls_);
  if (ready_.empty() ||
      ((roll >> 32) % kRandomStepsPerAlarm == 0 && std::ranges::none_of(ready_, has_woken))) {
    jump_to_first_alarm();
    return nullptr;
  }
  std::swap(ready_[roll % ready_.size()], ready_.back());
  Task* task = ready_.back();
  ready_.pop_back();
  turns_left_ = ready_.size() + 1;
  return task;
}

void Livelocks::jump_to(Nanoseconds time) {
  const Nanoseconds before = machine_.scheduler().now();
  machine_.scheduler().jump_to(time);
  for (Task* task : ready_) task->time_held += machine_.scheduler().now() - before;
}

void Livelocks::jump_to_first_alarm() {
  if (const auto alarm = machine_.scheduler().first_alarm([](const Task&) { return true; }))
    jump_to(*alarm);
}

// Returns whether anything waits for a time to come.
bool Livelocks::let_time_pass() {
  Scheduler& scheduler = machine_.scheduler();
  std::optional<Nanoseconds> time =
      scheduler.first_alarm([&](const Task& task) { return !repetition_->is_cyclic(task); });
  const bool tells_time = std::ranges::any_of(repetition_->runners(), [&](const auto& entry) {
    return entry.second.reads_clock && repetition_->is_cyclic(entry.second) &&
           (entry.second.task->queued || scheduler.has_alarm(*entry.second.task));
  });
  if (tells_time && stride_ < kLastStride &&
      scheduler.now() + stride_ < time.value_or(UINT64_MAX)) {
    time = scheduler.now() + stride_;
    stride_ += stride_ / 4;
    repetition_->note_time_jump();
  }
  if (time) jump_to(*time);
  return time.has_value();
}

void Livelocks::end_pass() {
  ++pass_;
  turns_left_ = ready_.size();
  const bool has_news = std::exchange(news_, repetition_->news()) != repetition_->news();
  // A loop that counts its deadlines has to be given each of them.
  if (has_news) stride_ = std::max(kFirstStride, stride_ / kStrideCutByNews);
  if (has_news || pass_ - first_pass_ > patience_) {
    if (!has_news) patience_ *= 2;
    first_pass_ = pass_;
    quiet_passes_ = 0;
  }
  const auto is_cyclic = [&](const Task* task) { return repetition_->is_cyclic(*task); };
  if (!std::ranges::all_of(ready_, is_cyclic) || let_time_pass() || has_news) return;
  if (!all_are_cyclic()) {
    // A sleeper may be what one of the others is blocked on.
    jump_to_first_alarm();
    return;
  }
  if (++quiet_passes_ == kPassesBeforeRandom) {
    random_steps_left_ = kRandomSteps + kRandomStepsPerTask * ready_.size();
    joint_states_.clear();
  }
  // Tasks that each repeat themselves may still be counting together, each with one digit.
  uint64_t joint = repetition_->joint_state();
  for (const Task* task : ready_) joint = scramble(joint ^ raw(task->id));
  const bool repeats = !joint_states_.insert(joint).second && quiet_passes_ > kPassesBeforeRandom;
  repeated_passes_ = repeats ? repeated_passes_ + 1 : 0;
  if (repeated_passes_ == kRepeatedPasses) freeze();
}

void Livelocks::freeze() {
  Scheduler& scheduler = machine_.scheduler();
  for (const auto& [id, runner] : repetition_->runners()) {
    Task& task = *runner.task;
    if (!std::exchange(task.queued, false) && !scheduler.has_alarm(task)) continue;
    scheduler.cancel_alarm(task);
    const std::vector<Poller::Read> reads = repetition_->reads_of(runner);
    Stall::Poll poll{{{}, runner.lanes, runner.site}, describe_words(reads), runner.wanted, true};
    for (size_t i = 0; i < poll.words.size(); ++i) {
      poll.words[i].keeps_changing =
          repetition_->keeps_changing(reads[i].allocation->base + reads[i].offset, reads[i].size);
    }
    if (task.kind == TaskKind::kWavefront) {
      poll.who.wave = static_cast<Wavefront&>(task).freeze(runner.lanes, reads);
    } else {
      auto& host = static_cast<HostThread&>(task);
      host.poller.watch_reads(host, reads);
      poll.who.wave = host.where().thread.wave;
      if (poll.who.site == kNoSite) poll.who.site = host.where().site;
    }
    frozen_.push_back({&task, std::move(poll)});
  }
  ready_.clear();
  note_progress();
}

void Livelocks::wake_frozen() {
  for (const Frozen& one : std::exchange(frozen_, {})) one.task->wake();
}

void Livelocks::describe(Stall& stall) const {
  std::set<WaveId> waves;
  for (const Frozen& one : frozen_) waves.insert(one.poll.who.wave);
  std::erase_if(stall.polls,
                [&](const Stall::Poll& poll) { return waves.contains(poll.who.wave); });
  std::erase_if(stall.hosts,
                [&](const Stall::Blocked& host) { return waves.contains(host.who.thread.wave); });
  for (const Frozen& one : frozen_) stall.polls.push_back(one.poll);
}

}  // namespace fenceline
