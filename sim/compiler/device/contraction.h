// Decides once which products and sums round together, so that every form of a kernel computes the
// same bits.
#pragma once

#include <llvm/IR/Function.h>

namespace fenceline::compiler {

// Fuses what the source allows, if this processor can, and leaves the optimiser no such choices.
void settle_contraction(llvm::Function& function);

}  // namespace fenceline::compiler
