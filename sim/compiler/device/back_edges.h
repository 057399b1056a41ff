// Gives the wavefront control at the back edges of device loops.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// A loop with suspension points also suspends at its back edge, which keeps lanes in the same
// iteration. Any other loop does so only when it seems to wait or has run for long.
void add_back_edges(Unit& unit, llvm::Function& function, bool can_suspend);

}  // namespace fenceline::compiler
