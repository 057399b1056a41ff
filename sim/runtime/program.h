// What a process has loaded and registered. It outlasts a run: a test program lends it to the runs
// that it forks.
#pragma once

#include "sim/engine/gpu/image.h"
#include "sim/runtime/host_allocations.h"

namespace fenceline {

struct LoadedProgram {
  Image image;
  HostAllocations host_allocations;
  // By the addresses that stand for them on the host.
  std::map<const void*, LoadedKernel> kernels;
  std::map<const void*, LoadedVariable> variables;
};

}  // namespace fenceline
