// Makes a device function's control flow visible to the wavefront that runs it.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Adds a suspension point wherever lanes that went round a barrier meet those that ran it.
void add_joins(Unit& unit, llvm::Function& kernel);

// Numbers the suspension points in reverse post-order, with each loop's blocks together.
void number_positions(Unit& unit, llvm::Function& kernel);

}  // namespace fenceline::compiler
