// Vector loads and stores in which a mask chooses the elements.
#pragma once

#include <llvm/IR/Function.h>

namespace fenceline::compiler {

// Rewrites LLVM's own, SSE2's and AVX's as a plain access for each chosen element.
void expand_masked_accesses(llvm::Function& function);

}  // namespace fenceline::compiler
