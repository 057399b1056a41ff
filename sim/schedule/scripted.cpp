#include "sim/schedule/scripted.h"

#include <algorithm>

namespace fenceline {

bool conflict(const Footprint& a, const Footprint& b) {
  using Use = Resource::Use;
  return std::ranges::any_of(a, [&](const Resource& x) {
    return x.use <= Use::kExclusive && std::ranges::any_of(b, [&](const Resource& y) {
             return x.kind == y.kind && x.id == y.id &&
                    (x.use == Use::kExclusive || y.use == Use::kExclusive);
           });
  });
}

Script script_of(const std::vector<RecordedStep>& recording) {
  Script script;
  for (const RecordedStep& recorded : recording) {
    ScriptStep& step = script.steps.emplace_back(ScriptStep{recorded.task});
    for (const ValueChoice& choice : recorded.values) step.values.push_back(choice.taken);
  }
  return script;
}

ScriptedStrategy::ScriptedStrategy(Script script, std::function<void()> abandon)
    : script_(std::move(script)), abandon_(std::move(abandon)), steps_(1) {}

void ScriptedStrategy::add(Task& task) {
  // A task that keeps spinning goes behind all others, so that the run ends.
  if (task.spins >= kSpinsPerTurn) {
    task.spins = 0;
    task.era = ++turns_;
  }
  ready_[task.id] = {&task, static_cast<int32_t>(steps_.size() - 1), task.era};
}

std::map<TaskId, ScriptedStrategy::Ready>::iterator ScriptedStrategy::pick() {
  if (!incomplete_ && steps_.size() < script_.steps.size()) {
    const auto scripted = ready_.find(script_.steps[steps_.size()].task);
    if (scripted != ready_.end()) return scripted;
    incomplete_ = true;
  }
  std::erase_if(script_.asleep, [&](const Sleeper& sleeper) {
    return incomplete_ || conflict(sleeper.footprint, steps_.back().footprint);
  });
  auto best = ready_.end();
  for (auto one = ready_.begin(); one != ready_.end(); ++one) {
    if (std::ranges::count(script_.asleep, one->first, &Sleeper::task) != 0) continue;
    if (best == ready_.end() || one->second.turn < best->second.turn) best = one;
  }
  if (best == ready_.end()) abandon_();
  return best;
}

Task* ScriptedStrategy::next() {
  if (ready_.empty()) return nullptr;
  const auto chosen = pick();
  incomplete_ |= steps_.size() == kMaxSteps;
  if (!incomplete_) {
    RecordedStep& step = steps_.emplace_back();
    step.task = chosen->first;
    step.readied_by = chosen->second.readied_by;
    step.footprint = {{Resource::Kind::kEnd, 0, Resource::Use::kShared}};
    for (const auto& [id, ready] : ready_) step.ready.push_back(id);
  }
  return ready_.extract(chosen).mapped().task;
}

size_t ScriptedStrategy::choose(size_t count) {
  if (incomplete_) return 0;
  std::vector<ValueChoice>& values = steps_.back().values;
  uint32_t taken = 0;
  if (steps_.size() <= script_.steps.size()) {
    const std::vector<uint32_t>& scripted = script_.steps[steps_.size() - 1].values;
    if (values.size() < scripted.size()) taken = scripted[values.size()] % count;
  }
  values.push_back({taken, static_cast<uint32_t>(count)});
  return taken;
}

void ScriptedStrategy::touch(const Resource& resource) {
  if (resource.kind == Resource::Kind::kEnd && ready_.empty()) return;  // Nothing is cut off.
  Footprint& footprint = steps_.back().footprint;
  if (!incomplete_ && std::ranges::count(footprint, resource) == 0) footprint.push_back(resource);
}

}  // namespace fenceline
