// Gives each race its verdict on hardware.
#pragma once

#include "checkers/hardware/judge.h"
#include "checkers/races/races.h"

namespace fenceline {

// One that `judge` has not seen is unknown, for the reason given. `judge` may be null.
void add_hardware_verdicts(Findings& findings, const RaceChecker& races, const HardwareJudge* judge,
                           HardwareVerdict::Reason otherwise);

}  // namespace fenceline
