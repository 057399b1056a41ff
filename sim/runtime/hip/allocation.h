// What the ordinary and the stream-ordered allocators share.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// Stores the address through `pointer`. Null for no bytes, and after a failure.
Allocation* allocate_on(Call& call, Device& device, void** pointer, Region region);

}  // namespace fenceline::hip
