// Reads the textual IR for an AMD GPU that another compiler, such as Triton, has written.
#pragma once

#include <llvm/IR/Module.h>

namespace fenceline::compiler {

bool is_from_triton(const llvm::Module& module);

// Throws CompileError, with the line, for what LLVM cannot read.
std::unique_ptr<llvm::Module> load_foreign(const std::string& file, llvm::LLVMContext& context);

}  // namespace fenceline::compiler
