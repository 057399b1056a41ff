// Lets a function that does not track unwritten values notice when it reads one that is not in the
// GPU's memory: a local that has not been set, or a load in assembly that has not been waited for.
#pragma once

#include "sim/compiler/ir.h"

namespace fenceline::compiler {

// It then sets the port's `unwritten_local`. Wherever the optimiser can tell that a local is set
// first, nothing of this is left.
void notice_unset_locals(llvm::Function& function);

}  // namespace fenceline::compiler
