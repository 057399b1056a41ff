// What the shares of a campaign say together.
#pragma once

#include "checkers/tool/fuzz/progress.h"

namespace fenceline::fuzz {

// Keeps the higher count of each suppression.
void add_uses(std::vector<SuppressionUse>& all, const std::vector<SuppressionUse>& more);

// Takes shares of one campaign, in any order. A scenario's finding is the one from its earliest
// failing case, which is the one that a single process stops at.
Report merge(std::vector<Progress> shares);

}  // namespace fenceline::fuzz
