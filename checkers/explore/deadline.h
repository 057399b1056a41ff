// How long a schedule is waited for. A run limits its own processor time; this catches one that
// is blocked outside the simulator.
#pragma once

#include <chrono>

#include "checkers/explore/protocol.h"

namespace fenceline {

class Deadline {
 public:
  // For a schedule that starts now.
  explicit Deadline(const MachineOptions& limits) : max_seconds_(limits.max_seconds) {}

  bool has_passed() const {
    return max_seconds_ != 0 && std::chrono::steady_clock::now() - start_ > patience();
  }

  // On a busy computer, a large schedule gets here before it has used its processor time.
  RunResult overdue_run() const {
    RunResult result =
        lost_run("a schedule was blocked outside the simulator for " +
                 std::to_string(patience().count()) + " s; --max-seconds raises the limit");
    result.too_large = true;
    return result;
  }

 private:
  std::chrono::seconds patience() const {
    return std::chrono::seconds(4 * uint64_t{max_seconds_} + 10);
  }

  uint32_t max_seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace fenceline
