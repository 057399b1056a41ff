// Makes device code independent of the GPU's data layout, so that the host's can replace it.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Offsets and sizes become bytes. An LDS pointer stays a 32-bit offset in memory, and gains the
// workgroup's base when it is used. A private pointer is a host address.
void lower_gpu_layout(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
