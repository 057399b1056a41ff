// Makes device code independent of the GPU's data layout, so that the host's can replace it.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

constexpr unsigned kSharedSpace = 3;
constexpr unsigned kPrivateSpace = 5;

// Offsets and sizes become bytes. An LDS pointer stays a 32-bit offset in memory, and gains the
// workgroup's base when it is used. A private pointer is a host address.
void lower_gpu_layout(Unit& unit, llvm::Function& function);

// Ends the run at an access outside a local array or a constant, which no hook would see.
void check_private_bounds(Unit& unit, llvm::Function& function);

uint64_t element_offset(const llvm::DataLayout& layout, llvm::Type* aggregate, unsigned index);

}  // namespace fenceline::compiler
