// Instruments host code: its accesses to HIP memory, its atomics, its calls and its waits.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

void instrument_host(Unit& unit, llvm::Module& host);

}  // namespace fenceline::compiler
