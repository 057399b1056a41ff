// Runs a schedule that has deadlocked again, with probes, to find the cause.
#pragma once

#include "checkers/tool/explore/runner.h"

namespace fenceline {

// Leaves the finding as it is if no rerun comes to the same deadlock.
void explain_deadlock(Runner& runner, const MachineOptions& machine, const Schedule& schedule,
                      Finding& finding);

}  // namespace fenceline
