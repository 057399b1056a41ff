// The bounds of what only one work-item can reach.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Ends the run at an access outside a local array or a constant, which no hook would see.
void check_private_bounds(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
