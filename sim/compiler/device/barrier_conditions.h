// Finds the reads on which it depends whether a thread reaches a barrier.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Sets Site::steers_barrier. The kernel's accesses and barriers must have been lowered.
void mark_barrier_conditions(Unit& unit, llvm::Function& kernel);

}  // namespace fenceline::compiler
