// Memory that is passed on as a dma-buf. It has one address for all who use it.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// For hipFree. Returns whether the current GPU had the pointer from
// hipExternalMemoryGetMappedBuffer.
bool close_external_buffer(const Call& call, void* pointer);

}  // namespace fenceline::hip
