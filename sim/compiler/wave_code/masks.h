// Turns a kernel's branches into masks.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Makes a function that runs each block, in the order in which the engine would, for all lanes that
// have come to it. Returns null if wave code cannot do what the kernel does, or is not worth it.
// Each value that varies is taken from the allowance.
llvm::Function* run_under_masks(Unit& unit, llvm::Function& prepared, size_t& allowance);

}  // namespace fenceline::compiler
