#include "checkers/tool/fuzz/shrink.h"

#include <rapidcheck.h>

namespace fenceline::fuzz {
namespace {

// With other values, a finding that depends on the schedule may need another one.
constexpr uint64_t kOtherSchedules = 30;
constexpr int kMaxSimplifyingRuns = 200;
constexpr StepRange kAllSteps{0, UINT64_MAX};

class Shrinker {
 public:
  Shrinker(const Subject& program, const Space& space, Case failing,
           const std::set<FindingKey>& keys, const MachineOptions& limits)
      : program_(program), space_(space), best_(std::move(failing)), keys_(keys), limits_(limits) {}

  Shrunk run() {
    prefer_no_preemption();
    for (bool smaller = true; std::exchange(smaller, false);) {
      for (size_t i = 0; i < best_.values.size(); ++i) {
        while (shrink_value(i)) smaller = true;
      }
    }
    prefer_no_preemption();
    const Disturbances disturbances = remove_preemptions();
    return {best_, disturbances};
  }

 private:
  bool keeps_finding(const std::optional<RunResult>& result) const {
    return result && !was_refused(*result) &&
           std::ranges::any_of(result->findings,
                               [&](const Finding& one) { return keys_.contains(one.key); });
  }

  void prefer_no_preemption() {
    Schedule unpreempted = default_schedule();
    unpreempted.unpreempted = {kAllSteps};
    unpreempted.accepted = best_.schedule.accepted;
    if (keeps_finding(Trial(program_, space_, best_, limits_).run(unpreempted)))
      best_.schedule = unpreempted;
  }

  bool adopt(Case candidate) {
    Trial trial(program_, space_, candidate, limits_);
    const uint64_t others =
        best_.schedule.unpreempted.empty() || fewer_gpus(candidate) ? kOtherSchedules : 0;
    for (uint64_t index = 0; index <= others; ++index) {
      const std::optional<RunResult> result = trial.run(candidate.schedule);
      if (keeps_finding(result)) {
        best_ = std::move(candidate);
        return true;
      }
      if (!result || was_refused(*result) || result->limit()) break;
      candidate.schedule = schedule_of(schedule_at(index, best_.schedule.seed, ""), result->steps);
      candidate.schedule.accepted = best_.schedule.accepted;
    }
    return false;
  }

  bool fewer_gpus(const Case& candidate) const {
    return candidate.values[Space::kGpus] < best_.values[Space::kGpus];
  }

  // Numbers go down. Choices and a GPU's resources go back to their defaults, or stay.
  bool shrink_value(size_t index) {
    const Dimension& dimension = space_.dimensions[index];
    const bool ordered = dimension.choices.empty() && index != Space::kComputeUnits &&
                         index != Space::kHardwareQueues;
    const int64_t value = best_.values[index];
    const int64_t goal = ordered ? dimension.least : dimension.fallback;
    if (value == goal) return false;
    for (const int64_t smaller : ordered ? rc::shrink::towards(value, goal) : rc::seq::just(goal)) {
      Case candidate = best_;
      candidate.values[index] = static_cast<int>(smaller);
      if (adopt(std::move(candidate))) return true;
    }
    return false;
  }

  // Takes the preemptions out of ever shorter stretches of the schedule, and keeps each that leaves
  // fewer disturbances.
  Disturbances remove_preemptions() {
    Trial trial(program_, space_, best_, limits_);
    const std::optional<RunResult> first = trial.run(best_.schedule);
    if (!first) return {};
    Disturbances fewest = first->disturbances;
    const auto total = [](Disturbances one) { return one.preemptions + one.stale_values; };

    std::deque<StepRange> pending{{0, first->steps}};
    for (int runs = 0; !pending.empty() && total(fewest) > 0 && runs < kMaxSimplifyingRuns;
         ++runs) {
      const auto [from, to] = pending.front();
      pending.pop_front();
      Schedule simpler = best_.schedule;
      simpler.unpreempted.emplace_back(from, to == first->steps ? kAllSteps.second : to);
      const std::optional<RunResult> result = trial.run(simpler);
      if (keeps_finding(result) && total(result->disturbances) <= total(fewest)) {
        best_.schedule = std::move(simpler);
        fewest = result->disturbances;
      } else if (to - from > 1) {
        // The later half goes first, since changing it leaves the earlier half as it was.
        pending.insert(pending.end(), {{(from + to) / 2, to}, {from, (from + to) / 2}});
      }
    }
    return fewest;
  }

  const Subject& program_;
  const Space& space_;
  Case best_;
  const std::set<FindingKey>& keys_;
  const MachineOptions& limits_;
};

}  // namespace

Shrunk shrink(const Subject& program, const Space& space, Case failing,
              const std::set<FindingKey>& keys, const MachineOptions& limits) {
  return Shrinker(program, space, std::move(failing), keys, limits).run();
}

}  // namespace fenceline::fuzz
