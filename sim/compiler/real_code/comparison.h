// Finds each of a kernel's accesses in the GPU's code, and sees whether it has kept its place.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "sim/abi/manifest.h"
#include "sim/compiler/real_code/graph.h"

namespace fenceline::compiler {

// Fills in the RealCode of all kernels' sites. `sources` has a graph for each kernel.
void compare_with_real_code(Manifest& unit, const std::vector<Graph>& sources,
                            llvm::StringRef assembly);

}  // namespace fenceline::compiler
