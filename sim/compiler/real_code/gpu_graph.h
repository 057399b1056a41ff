// The graphs of the functions in clang's assembly for gfx942.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "sim/compiler/real_code/graph.h"

namespace fenceline::compiler {

// By symbol. Places come from the comments of its .loc directives.
llvm::StringMap<Graph> gpu_graphs(llvm::StringRef assembly);

}  // namespace fenceline::compiler
