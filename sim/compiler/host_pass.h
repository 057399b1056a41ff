// Instruments host code: its accesses to HIP memory, its atomics, its calls and its waits.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

void instrument_host(Unit& unit, llvm::Module& host);

// Lets the runtime see loops that may be waiting. Atomics must have been lowered.
void add_host_back_edges(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
