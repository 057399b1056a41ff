// The functions and kernels that host code names, and what stands in for them.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

bool is_hip_call(llvm::StringRef name);
// Of MPI or RCCL.
bool is_communication_call(llvm::StringRef name);

// Notes in the manifest the kernels that the host may launch. It must come before inlining.
void list_named_kernels(Unit& unit, const llvm::Module& host);

// Points calls at the runtime's versions of functions, where those have other names.
void redirect_host_symbols(Unit& unit, llvm::Module& host);

// Calls of HIP, HSA, MPI, RCCL and OpenMP are linked weakly, so that one which the runtime lacks is
// refused when it is reached.
void refuse_missing_hip_calls(Unit& unit, llvm::Module& host);

}  // namespace fenceline::compiler
