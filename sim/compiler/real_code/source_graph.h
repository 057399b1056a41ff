// The graph of a kernel as it is written.
#pragma once

#include <llvm/IR/Function.h>

#include "sim/compiler/real_code/graph.h"

namespace fenceline::compiler {

// Once it has been flattened, and before anything in it is lowered.
Graph source_graph(llvm::Function& kernel);

}  // namespace fenceline::compiler
