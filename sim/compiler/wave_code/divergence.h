// Which of a kernel's values may differ between the lanes that compute them together.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Which of the running abi::Lane's bytes a load or store is to, if any.
std::optional<size_t> lane_offset_of(const llvm::Instruction& access);

using Varying = llvm::SmallPtrSet<const llvm::Value*, 32>;

// Each loop has one latch, and its values leave it only through phis.
Varying find_varying(Unit& unit, llvm::Function& function, const llvm::DominatorTree& dominators,
                     const llvm::LoopInfo& loops);

}  // namespace fenceline::compiler
