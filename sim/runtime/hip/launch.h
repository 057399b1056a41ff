// What every way of launching a kernel shares.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// Takes a kernel's address on the host, or a hipFunction_t. Null after a failure.
const LoadedKernel* kernel_of(Call& call, const void* function);

// Checks the launch and copies its arguments, which are a list of pointers or else in `extra`.
// Empty after a failure, as it is for a null kernel.
std::optional<KernelCall> prepare_launch(Call& call, const LoadedKernel* kernel,
                                         const LaunchConfiguration& shape, void** arguments,
                                         void** extra = nullptr);

}  // namespace fenceline::hip
