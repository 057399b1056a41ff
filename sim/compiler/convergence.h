// Makes a device function's control flow visible to the wavefront that runs it.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Adds a suspension point wherever lanes that went round a barrier meet those that ran it.
void add_joins(Unit& unit, llvm::Function& kernel);

// A loop with suspension points also suspends at its back edge, which keeps lanes in the same
// iteration. Any other loop does so only when it seems to wait or has run for long.
void add_back_edges(Unit& unit, llvm::Function& function, bool can_suspend);

// Numbers the suspension points in reverse post-order, with each loop's blocks together.
void number_positions(Unit& unit, llvm::Function& kernel);

}  // namespace fenceline::compiler
