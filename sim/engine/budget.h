// The work that a run has done, held against the limits in its options.
#pragma once

#include <algorithm>

#include "sim/model/events.h"

namespace fenceline {

class Machine;

// Those that spend or require something end the run if a limit is passed.
class WorkBudget {
 public:
  explicit WorkBudget(Machine& machine) : machine_(machine) {}

  void count_accesses(uint64_t count) { accesses_ += count; }
  void count_iterations(uint64_t count) { iterations_ += count; }
  // `loop` is the one to blame.
  void spend_iterations(uint64_t count, const ThreadAt& loop);
  // They were those of a loop or a wavefront that has ended, and so no hang.
  void excuse_iterations(uint64_t count) { excused_ += count; }
  // Returns its argument. They cost next to nothing, but a loop that skips for ever has to end too.
  uint64_t skip_iterations(uint64_t count) {
    iterations_ += std::min<uint64_t>(count, 1024);
    return count;
  }
  void spend_threads(const Dim3& grid, const Dim3& block);
  void require_registry_room() const;
  // From now on the run may go on only for a few times as long as it has.
  void limit_what_is_left();

  // Accesses and loop iterations.
  uint64_t work() const { return accesses_ + iterations_; }

 private:
  Machine& machine_;
  uint64_t accesses_ = 0;
  uint64_t iterations_ = 0;
  uint64_t excused_ = 0;
  uint64_t threads_ = 0;
  uint64_t last_iteration_ = UINT64_MAX;
};

}  // namespace fenceline
