// The mode in which half arithmetic gives the largest number in place of an infinity.
#pragma once

#include <llvm/IR/Function.h>

namespace fenceline::compiler {

// In a function that sets FP16_OVFL, makes half arithmetic follow that mode.
void saturate_halves(llvm::Function& function);

}  // namespace fenceline::compiler
