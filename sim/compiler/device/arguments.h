// Keeps kernel arguments out of each work-item's frame.
#pragma once

namespace llvm {
class Function;
}

namespace fenceline::compiler {

// Clang copies a struct argument into a local. If that is only read, the launch's copy serves all
// work-items.
void read_arguments_in_place(llvm::Function& kernel);

}  // namespace fenceline::compiler
