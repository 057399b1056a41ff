// -fgpu-rdc: objects keep their device bitcode, and the link translates all of it together.
#pragma once

#include <llvm/IR/Module.h>

namespace fenceline::compiler {

void keep_device_code(llvm::Module& host, const std::string& bitcode_file);

// Takes objects and archives. An archive does not replace an object's definition.
std::unique_ptr<llvm::Module> link_kept_code(const std::vector<std::string>& files,
                                             llvm::LLVMContext& context);

}  // namespace fenceline::compiler
