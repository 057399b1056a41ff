#include "sim/engine/budget.h"

#include "sim/engine/machine.h"

namespace fenceline {

void WorkBudget::spend_iterations(uint64_t count, const ThreadAt& loop) {
  iterations_ += count;
  const uint64_t limit = machine_.options().max_iterations;
  if (iterations_ - excused_ > limit || iterations_ > last_iteration_)
    machine_.stop(
        {LimitReached{LimitReached::Which::kIterations, std::min(limit, last_iteration_)}, loop});
}

void WorkBudget::limit_what_is_left() { last_iteration_ = 8 * iterations_ + 5'000'000; }

void WorkBudget::spend_threads(const Dim3& grid, const Dim3& block) {
  const __uint128_t all = threads_ + __uint128_t{grid.x} * grid.y * grid.z * block.volume();
  threads_ = static_cast<uint64_t>(all);
  const uint64_t limit = machine_.options().max_threads;
  if (limit != 0 && all > limit) machine_.stop_at({LimitReached::Which::kThreads, limit, all});
}

void WorkBudget::require_registry_room() const {
  if (machine_.registry().full()) machine_.stop_at({LimitReached::Which::kRegistry});
}

}  // namespace fenceline
