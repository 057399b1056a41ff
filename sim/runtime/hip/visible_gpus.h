// The GPUs that a process has chosen to see.
#pragma once

#include "sim/engine/machine.h"

namespace fenceline::hip {

// As ROCR_VISIBLE_DEVICES and then HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES list them.
std::vector<DeviceId> visible_gpus(const Machine& machine);

// The user's own settings are about real GPUs. This removes them, before the program begins.
void forget_visible_gpus();

}  // namespace fenceline::hip
