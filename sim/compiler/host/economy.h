// A hook before each access makes host code several times larger, and as much slower to compile.
// Little of that code is hot, so only loops get the treatment that makes it fast to run.
#pragma once

#include "sim/compiler/ir.h"

namespace fenceline::compiler {

// Once the host functions and their twins have all their hooks.
void spare_the_optimiser(llvm::Module& host);

// Most accesses are to ordinary memory, for which their hook returns at once. This makes the same
// test inline in loops. It runs after the module has been optimised, when they are final.
void guard_host_hooks_in_loops(llvm::Module& module);

}  // namespace fenceline::compiler
