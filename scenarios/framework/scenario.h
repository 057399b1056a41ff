// All that a scenario's file needs, `main` included.
#pragma once

#include <fenceline/device/device.h>

#include "definition.h"

namespace fenceline::scenario {

using namespace device;

}  // namespace fenceline::scenario

// Weak, so that several scenario files can be linked into one program.
// NOLINTNEXTLINE(misc-definitions-in-headers)
__attribute__((weak)) int main(int argc, char** argv) {
  return fenceline::scenario::detail::main(argc, argv);
}

// As hipLaunchKernelGGL, but a launch that fails throws. On a GPU it would otherwise look like a
// wrong result or a hang.
#define FENCELINE_LAUNCH(...)                      \
  do {                                             \
    hipLaunchKernelGGL(__VA_ARGS__);               \
    ::fenceline::device::check(hipGetLastError()); \
  } while (false)
