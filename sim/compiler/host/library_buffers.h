// The C and C++ library's functions whose accesses are known from their arguments.
#pragma once

#include "sim/compiler/plain_access.h"

namespace fenceline::compiler {

// What the call reads and writes, or nothing if it is not to one of them. Any arithmetic for a size
// is emitted before the call.
std::vector<PlainAccess> library_accesses(llvm::CallBase& call);

}  // namespace fenceline::compiler
