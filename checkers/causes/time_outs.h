// Races that come about when a wait gives up and the program goes on.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/races/races.h"

namespace fenceline {

// Returns false, and leaves the finding as it is, unless one of the accesses follows such a wait.
bool diagnose_time_out(const Findings& findings, const Trace& trace, const Race& race,
                       Finding& finding);

}  // namespace fenceline
