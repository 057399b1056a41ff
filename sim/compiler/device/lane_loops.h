// Lets a kernel's code go on from one lane to the next without returning to the engine.
#pragma once

#include <llvm/IR/Module.h>

namespace fenceline::compiler {

// For a kernel's entry. The parts that a coroutine is split into inherit the mark.
void mark_as_lane_code(llvm::Function& entry);

// After optimisation, which would otherwise have to treat each body as a loop's.
void add_lane_loops(llvm::Module& module);

}  // namespace fenceline::compiler
