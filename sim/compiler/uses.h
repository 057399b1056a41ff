// Finds where values that were copied into locals are used, so that uninitialised ones are seen.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// `float4 v = p[i]` and passing a __half by value are struct copies, which carry uninitialised
// bytes silently. Once locals are promoted, what remains of them are loads of the parts that are
// needed. This checks those that go straight into arithmetic. Marks must still be in place.
void check_uses_of_copies(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
