// Keeps kernel arguments out of each work-item's frame.
#pragma once

namespace llvm {
class Function;
}

namespace fenceline::compiler {

// Clang passes them through integers, which hides what the accesses are derived from.
void expose_pointer_arguments(llvm::Function& kernel);

// Clang copies a struct argument into a local. If that is only read, the launch's copy serves all
// work-items.
void read_arguments_in_place(llvm::Function& kernel);

// For each argument, what Argument::written_words says. It is only a hint, and may lack some.
std::vector<uint64_t> written_words_of(llvm::Function& kernel);

}  // namespace fenceline::compiler
