// What each GPU builtin, library entry point and assembly instruction means on the simulator.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Whether a function of this name is translated here, so that any body it has is ignored.
bool is_builtin(llvm::StringRef name);

// Rewrites inline assembly and HIP 5's fence function as the IR that they stand for. Assembly
// that is not understood is refused.
void lower_assembly_and_fences(Unit& unit, llvm::Function& function);

// Translates barriers, each together with the fences that make it a __syncthreads.
void lower_barriers(Unit& unit, llvm::Function& function);

// Translates the call if it is to a builtin, and says whether it was.
bool lower_builtin(Unit& unit, llvm::CallInst& call);

}  // namespace fenceline::compiler
