// Triton's loads in threads that have no use for the value.
#pragma once

#include <llvm/IR/Function.h>

namespace fenceline::compiler {

// When a tensor has fewer elements than the workgroup has threads, Triton lets all of them load a
// copy and only the first store. The others' loads would seem to race with that store. This removes
// a load from each thread whose value goes nowhere, if another thread loads from the same address.
void remove_spare_loads(llvm::Function& kernel);

}  // namespace fenceline::compiler
