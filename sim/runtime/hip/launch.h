// What every way of launching a kernel shares.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

enum class LaunchStyle : bool { kOrdinary, kCooperative };

// Takes a kernel's address on the host, or a hipFunction_t. Null after a failure.
const LoadedKernel* kernel_of(Call& call, const void* function);

// Checks the launch and copies its arguments, which are a list of pointers or else in `extra`.
// Empty after a failure, as it is for a null kernel.
std::optional<KernelCall> prepare_launch(Call& call, const LoadedKernel* kernel,
                                         const LaunchConfiguration& shape, void** arguments,
                                         void** extra = nullptr,
                                         LaunchStyle style = LaunchStyle::kOrdinary);

// For one compute unit, as AMD's runtime reckons. It forgets that LDS is taken in steps.
uint32_t promised_workgroups(const Call& call, const KernelInfo& kernel, uint32_t threads,
                             size_t dynamic_lds);
// Each launch has counters of its own, which every GPU can reach.
uintptr_t new_grid_barrier(const Call& call);
// Kernels of libraries that another compiler has built.
std::set<const void*>& machine_code_kernels();

}  // namespace fenceline::hip
