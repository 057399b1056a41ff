// Branches that do nothing but choose between values, as that of `max` does. A GPU runs them as
// selects, so an unwritten condition is not used by one: it taints what is chosen.
#pragma once

#include "sim/compiler/ir.h"

namespace llvm {
class PostDominatorTree;
}

namespace fenceline::compiler {

// The block whose phis hold what the branch chooses. Null if the branch decides anything else.
llvm::BasicBlock* join_of_choice(llvm::Instruction& branch,
                                 const llvm::PostDominatorTree& post_dominators);

// Whether it is a call of the math library or of the runtime whose result depends on its arguments
// alone.
bool is_arithmetic_call(const llvm::Instruction& instruction);

}  // namespace fenceline::compiler
