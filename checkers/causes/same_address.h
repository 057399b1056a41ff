// Explains a race between threads of a workgroup that run one statement together.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/findings.h"
#include "checkers/races/shadow/cells.h"

namespace fenceline {

// Returns false if the race is of another kind.
bool diagnose_same_address(const Findings& findings, const Trace& trace, const Race& race,
                           Finding& finding);

}  // namespace fenceline
