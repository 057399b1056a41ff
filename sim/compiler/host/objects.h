// Tells the runtime the size and life of each local and global that a HIP copy might be given.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// After inlining, and before anything else takes their addresses.
std::vector<llvm::WeakVH> find_copied_objects(llvm::Module& host);
void announce_objects(Unit& unit, llvm::Module& host, llvm::ArrayRef<llvm::WeakVH> objects);

}  // namespace fenceline::compiler
