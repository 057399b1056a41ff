// Explains a race by a synchronising call that has waited for another GPU.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/findings.h"
#include "checkers/races/shadow/cells.h"

namespace fenceline {

// Returns false if no such call stands between the two accesses.
bool diagnose_wrong_gpu(const Findings& findings, const Trace& trace, const Race& race,
                        Finding& finding);

}  // namespace fenceline
