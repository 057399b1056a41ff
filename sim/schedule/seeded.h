// Seeded schedules: random, PCT and the hostile ones.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "sim/schedule/strategy.h"

namespace fenceline {

// From the first step up to the second.
using StepRange = std::pair<uint64_t, uint64_t>;

struct SeededSchedule {
  std::string_view policy;
  uint64_t seed = 0;
  uint64_t variant = 0;         // Counts the policy's schedules; it picks the victim, for example.
  uint64_t expected_steps = 0;  // From an earlier schedule, to spread PCT's change points.
  // In these steps the policy is set aside: no task is preempted, and no load is stale.
  std::vector<StepRange> unpreempted;
};

std::vector<std::string_view> policy_names();

// The schedule at `index` of the default mix, or of one policy if `only` names it.
SeededSchedule schedule_at(uint64_t index, uint64_t seed, std::string_view only);

// Null if there is no such policy.
std::unique_ptr<Strategy> make_strategy(const SeededSchedule& schedule);

}  // namespace fenceline
