// What a simulated GPU says about itself.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

hipDeviceProp_t properties_of(const Call& call, const GpuContext& device);
// Its major and minor version.
std::pair<int, int> version_of_target(const Call& call);

}  // namespace fenceline::hip
