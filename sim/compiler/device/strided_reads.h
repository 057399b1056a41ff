// Checks a short loop's reads once, before the loop, instead of in each iteration.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Only loops that do nothing else which the runtime sees are changed, so no checker can tell.
void hoist_strided_reads(llvm::Function& function);

}  // namespace fenceline::compiler
