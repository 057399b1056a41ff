// Keeps the port's counters in registers while a lane runs.
#pragma once

#include "sim/compiler/ir.h"

namespace fenceline::compiler {

// It must come after all that counts, and before the function becomes a coroutine.
void keep_counters_in_registers(llvm::Function& function);

}  // namespace fenceline::compiler
