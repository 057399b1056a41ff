// LLVM's numbers for the address spaces of an AMD GPU.
#pragma once

#include <llvm/IR/Type.h>

namespace fenceline::compiler {

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kSharedSpace = 3;
constexpr unsigned kConstantSpace = 4;
constexpr unsigned kPrivateSpace = 5;
constexpr unsigned kResourceSpace = 8;  // Of a buffer's descriptor.

inline bool in_space(const llvm::Type* type, unsigned space) {
  return type->isPointerTy() && type->getPointerAddressSpace() == space;
}

}  // namespace fenceline::compiler
