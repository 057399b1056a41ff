// The last step for device code: it sheds what is left of the GPU's conventions.
#pragma once

#include <llvm/IR/Module.h>

namespace fenceline::compiler {

// Gives `device` the calling convention, triple and data layout of `host`.
void retarget(llvm::Module& device, const llvm::Module& host);

}  // namespace fenceline::compiler
