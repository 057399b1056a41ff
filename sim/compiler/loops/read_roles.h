// Finds out whether each atomic or volatile read serves as a flag or as data.
#pragma once

#include "sim/compiler/loops/waiting.h"
#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Sets Site::role. The function's atomics must have been lowered, and its loops left as they are.
void classify_reads(Unit& unit, llvm::Function& function, RoleOf role_of);

}  // namespace fenceline::compiler
