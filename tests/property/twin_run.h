// Runs a generated multi-GPU program on the real model and race detector, and on the reference.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace fenceline::test {

class Disagreement : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TwinStatistics {
  uint64_t racing = 0;        // Accesses that race.
  uint64_t synchronized = 0;  // Conflicts between two threads that happens-before orders.
  uint64_t stale = 0;         // Loads of an older store.
};

// Each number is one instruction; any number is valid. Throws Disagreement unless, at every
// access, both agree on whether it races, on what happens before it, and on what it may read.
void run_twins(const std::vector<uint64_t>& program, TwinStatistics& statistics);

}  // namespace fenceline::test
