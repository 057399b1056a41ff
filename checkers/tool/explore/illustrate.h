// Adds diagrams to a report, by running some of its schedules again.
#pragma once

#include "checkers/tool/explore/check.h"

namespace fenceline {

struct Illustrations {
  bool findings = false;  // A diagram for each error and warning.
  bool history = false;
};

// An interrupt leaves the rest undrawn.
void illustrate(Runner& runner, const MachineOptions& machine, Illustrations wanted,
                CheckResult& result);

}  // namespace fenceline
