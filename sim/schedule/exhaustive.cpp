#include "sim/schedule/exhaustive.h"

#include <algorithm>
#include <utility>

namespace fenceline {
namespace {

using Use = Resource::Use;

// For each task, one more than the index of its last step that comes before.
class StepClock {
 public:
  bool covers(TaskId task, size_t step) const {
    return raw(task) < steps_.size() && steps_[raw(task)] > step;
  }
  void add(TaskId task, size_t step) {
    steps_.resize(std::max<size_t>(steps_.size(), raw(task) + 1));
    steps_[raw(task)] = step + 1;
  }
  void join(const StepClock& other) {
    steps_.resize(std::max(steps_.size(), other.steps_.size()));
    for (size_t i = 0; i < other.steps_.size(); ++i)
      steps_[i] = std::max(steps_[i], other.steps_[i]);
  }

 private:
  std::vector<uint32_t> steps_;
};

bool is_asleep(const std::vector<Sleeper>& asleep, TaskId task) {
  return std::ranges::count(asleep, task, &Sleeper::task) != 0;
}

// The next combination of values, the last choice varying fastest.
std::optional<std::vector<uint32_t>> next_values(std::vector<ValueChoice> choices) {
  while (!choices.empty() && ++choices.back().taken == choices.back().count) choices.pop_back();
  if (choices.empty()) return std::nullopt;
  std::vector<uint32_t> values(choices.size());
  std::ranges::transform(choices, values.begin(), &ValueChoice::taken);
  return values;
}

}  // namespace

void ExhaustiveSearch::extend(const std::vector<RecordedStep>& steps) {
  for (size_t i = path_.empty() ? 0 : path_.size() - 1; i < steps.size(); ++i) {
    if (i == path_.size()) {
      Node node;
      if (i > 0) {
        std::ranges::copy_if(
            path_.back().asleep, std::back_inserter(node.asleep),
            [&](const Sleeper& one) { return !conflict(one.footprint, steps[i - 1].footprint); });
      }
      path_.push_back(std::move(node));
    }
    Node& node = path_[i];
    node.step = steps[i];
    node.to_explore.insert(node.step.task);
    for (const Resource& resource : node.step.footprint) {
      if (std::ranges::count(node.explored, resource) == 0) node.explored.push_back(resource);
    }
  }
}

void ExhaustiveSearch::plan_reversals(size_t first_new) {
  std::vector<StepClock> clocks(path_.size());
  std::map<TaskId, size_t> last_of_task;
  std::map<std::pair<Resource::Kind, uint64_t>, StepClock> signals;
  const auto task = [&](size_t step) { return path_[step].step.task; };

  // To put `late` before `early`, some step that starts what must precede it has to go first.
  const auto reverse = [&](size_t early, size_t late, const StepClock& before_late) {
    std::vector<size_t> moved;
    std::vector<TaskId> starters;
    for (size_t step = early + 1; step <= late; ++step) {
      if (step != late && clocks[step].covers(task(early), early)) continue;
      const StepClock& clock = step == late ? before_late : clocks[step];
      if (std::ranges::none_of(moved, [&](size_t one) { return clock.covers(task(one), one); })) {
        starters.push_back(task(step));
      }
      moved.push_back(step);
    }
    Node& node = path_[early];
    std::erase_if(starters,
                  [&](TaskId one) { return std::ranges::count(node.step.ready, one) == 0; });
    if (starters.empty())
      return node.to_explore.insert(node.step.ready.begin(), node.step.ready.end());
    if (std::ranges::none_of(starters, [&](TaskId one) { return node.to_explore.contains(one); })) {
      node.to_explore.insert(starters.back());
    }
  };

  for (size_t late = 0; late < path_.size(); ++late) {
    const RecordedStep& step = path_[late].step;
    StepClock& clock = clocks[late];
    if (last_of_task.contains(step.task)) clock = clocks[last_of_task[step.task]];
    if (step.readied_by >= 0) clock.join(clocks[step.readied_by]);
    for (const Resource& used : step.footprint) {
      if (used.use == Use::kAwait) clock.join(signals[{used.kind, used.id}]);
    }
    for (size_t early = late; early-- > 0;) {
      if (clock.covers(task(early), early) ||
          !conflict(path_[early].step.footprint, step.footprint))
        continue;
      if (late >= first_new) reverse(early, late, clock);
      clock.join(clocks[early]);
    }
    clock.add(step.task, late);
    last_of_task[step.task] = late;
    for (const Resource& used : step.footprint) {
      if (used.use == Use::kSignal) signals[{used.kind, used.id}].join(clock);
    }
  }
}

// A step that ends the program conflicts with whatever was still ready.
void ExhaustiveSearch::plan_cut_off_tasks() {
  Node& last = path_.back();
  const Resource end{Resource::Kind::kEnd};
  if (std::ranges::count(last.step.footprint, end) != 0) {
    last.to_explore.insert(last.step.ready.begin(), last.step.ready.end());
  }
}

Script ExhaustiveSearch::script_with_last(ScriptStep last) const {
  std::vector<RecordedStep> steps;
  steps.reserve(path_.size());
  for (const Node& node : path_)
    steps.push_back({.task = node.step.task, .values = node.step.values});
  Script script = script_of(steps);
  script.asleep = path_.back().asleep;
  script.steps.back() = std::move(last);
  return script;
}

std::optional<Script> ExhaustiveSearch::advance(const std::vector<RecordedStep>& steps) {
  const size_t first_new = path_.empty() ? 0 : path_.size() - 1;
  extend(steps);
  plan_reversals(first_new);
  plan_cut_off_tasks();
  for (; !path_.empty(); path_.pop_back()) {
    Node& node = path_.back();
    if (auto values = next_values(node.step.values)) {
      return script_with_last({node.step.task, std::move(*values)});
    }
    node.asleep.push_back({node.step.task, std::exchange(node.explored, {})});
    for (const TaskId task : node.to_explore) {
      if (!is_asleep(node.asleep, task)) return script_with_last({task});
    }
  }
  return std::nullopt;
}

}  // namespace fenceline
