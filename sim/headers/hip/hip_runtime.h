// Debian's HIP 5.2 header, with the names that HIP 6 and 7 have added to it.
#pragma once

#include_next <hip/hip_runtime.h>
#include <hip/hip_runtime_api.h>

#ifdef __HIP__
#include "later/wavefronts.h"
#endif
