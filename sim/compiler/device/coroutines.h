// How kernels are split at their suspension points.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace fenceline::compiler {

// LLVM's own splitting computes a value again after a suspension, and keeps all its operands in the
// frame for that. This comes first, and does so only where the frame cannot grow by it.
void split_coroutines_early(llvm::PassBuilder& builder);

}  // namespace fenceline::compiler
