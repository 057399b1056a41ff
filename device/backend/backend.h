// The one place that chooses a backend's device side.
#pragma once

#if defined(FENCELINE_CUDA)
#include "cuda.h"
#elif defined(FENCELINE_HIP_CPU)
#include "hip_cpu.h"
#else
#include "hip.h"
#endif
