// Gives each race its cause, the lines at fault and a fix.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/races/races.h"

namespace fenceline {

// Without a trace, the cause follows only from who the two accessors are.
void diagnose_races(Findings& findings, const RaceChecker& races, const Trace* trace);

}  // namespace fenceline
