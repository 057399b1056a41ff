// Fenceline's RCCL: the host API of version 2.21.
#pragma once

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <limits.h>

#include "api.h"
