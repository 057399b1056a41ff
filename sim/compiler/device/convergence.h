// Makes a device function's control flow visible to the wavefront that runs it.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Adds a suspension point wherever lanes that went round a barrier meet those that ran it.
void add_joins(Unit& unit, llvm::Function& kernel);

// Reverse post-order, with each loop's blocks together.
std::vector<llvm::BasicBlock*> in_lanes_order(llvm::Function& kernel, const llvm::LoopInfo& loops);

// Numbers the suspension points in that order.
void number_positions(Unit& unit, llvm::Function& kernel);

}  // namespace fenceline::compiler
