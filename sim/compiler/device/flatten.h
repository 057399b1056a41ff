// Inlines device functions into their kernels, so that each call path has its own sites.
#pragma once

namespace llvm {
class Module;
}

namespace fenceline::compiler {

// Afterwards every function is marked, and only kernels, recursive functions and those called
// through pointers remain.
void flatten(llvm::Module& module);

}  // namespace fenceline::compiler
