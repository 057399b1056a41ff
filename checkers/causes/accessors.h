// The cause of a race as far as it follows from who the two accessors are.
#pragma once

#include "checkers/races/races.h"

namespace fenceline {

void diagnose_by_accessors(const Findings& findings, const Race& race, Finding& finding);

}  // namespace fenceline
