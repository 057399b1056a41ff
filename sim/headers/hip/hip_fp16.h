// Debian's HIP 5.2 header, with the functions that HIP 6 and 7 have added to it.
#pragma once

#include_next <hip/hip_fp16.h>

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include "later/narrow_functions.h"

__device__ inline __half __hmax(__half a, __half b) { return __builtin_fmaxf(a, b); }
__device__ inline __half __hmin(__half a, __half b) { return __builtin_fminf(a, b); }
__device__ inline __half __hmax_nan(__half a, __half b) {
  return __hisnan(a) ? a : __hisnan(b) ? b : __hmax(a, b);
}
__device__ inline __half __hmin_nan(__half a, __half b) {
  return __hisnan(a) ? a : __hisnan(b) ? b : __hmin(a, b);
}

FENCELINE_NARROW_FUNCTIONS(__half, __half2)
#endif
