// Finds the loops in which a host thread may be waiting for another thread or a GPU.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Lets the runtime see loops that may be waiting. Atomics must have been lowered.
void add_host_back_edges(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
