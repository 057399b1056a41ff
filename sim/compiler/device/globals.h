// Gives each workgroup its own __shared__ variables and each GPU its own __device__ variables.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// The names under which the descriptor finds what the device module defines.
struct DeviceSymbols {
  std::vector<std::string> kernels;
  std::vector<std::string> wave_kernels;     // Empty for a kernel that has no wave code.
  std::vector<std::string> variable_images;  // Empty for a variable that starts as zeros.
  std::vector<std::string> constants;
  std::vector<std::string> functions;
};

class DeviceGlobals {
 public:
  // Sorts the module's globals, and turns constant expressions over them into instructions.
  DeviceGlobals(Unit& unit, llvm::Module& module);

  // Instrumenting a direct use of a global makes more such expressions. Null means all functions.
  void expand_constants(llvm::Function* function) const;

  // The __shared__ variables that the function can reach, in the order of its kernel's window.
  std::vector<llvm::GlobalVariable*> shared_in(llvm::Function& function) const;
  void describe_shared(llvm::Function& kernel, KernelInfo& info) const;

  // Replaces the function's uses of globals by addresses that the runtime supplies.
  void rebind(llvm::Function& function) const;

  // Once no function uses them: lists variables and constants in the manifest.
  void finish(DeviceSymbols& symbols);

 private:
  Unit& unit_;
  llvm::Module& module_;
  std::vector<llvm::GlobalVariable*> shared_;
  std::vector<llvm::GlobalVariable*> variables_;
  std::vector<llvm::GlobalVariable*> constants_;
  // Those that functions other than kernels use. They have the same place in every kernel.
  std::vector<llvm::GlobalVariable*> shared_in_helpers_;
};

// Each use of a variable has a cast of its own, which analyses cannot tell to be the same address.
void share_casts_of_variables(llvm::Function& function);

// The index in `shared` of the variable that the pointer is derived from, or -1.
int32_t shared_variable_of(const llvm::Value* pointer,
                           const std::vector<llvm::GlobalVariable*>& shared);

}  // namespace fenceline::compiler
