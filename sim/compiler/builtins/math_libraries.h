// AMD's device libraries, for the functions in them that only compute.
#pragma once

#include <llvm/IR/Module.h>

#include <map>

namespace fenceline::compiler {

// Whether the runtime defines the function, so that no library's version may replace it.
bool is_in_runtime(llvm::StringRef function);

class MathLibraries {
 public:
  explicit MathLibraries(llvm::LLVMContext& context) : context_(context) {}

  // Loads the library that would define it.
  bool defines(llvm::StringRef function);
  // Adds what `device` needs from the libraries that have been loaded.
  void link_into(llvm::Module& device);

 private:
  llvm::LLVMContext& context_;
  std::map<std::string, std::unique_ptr<llvm::Module>> modules_;
};

}  // namespace fenceline::compiler
