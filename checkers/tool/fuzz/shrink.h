// Makes a failing case as small as it can be, with as few preemptions, keeping its finding.
#pragma once

#include <set>

#include "checkers/tool/fuzz/trial.h"

namespace fenceline::fuzz {

struct Shrunk {
  Case smallest;
  Disturbances disturbances;
};

// A run keeps the finding if it has one of `keys`. The result is a local minimum: no single step
// that is tried keeps the finding. An interrupt ends the search early.
Shrunk shrink(const Subject& program, const Space& space, Case failing,
              const std::set<FindingKey>& keys, const MachineOptions& limits);

}  // namespace fenceline::fuzz
