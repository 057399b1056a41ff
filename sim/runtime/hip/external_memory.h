// Memory that is passed on as a dma-buf.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

struct DmaBuffer {
  Allocation* allocation = nullptr;
  uint64_t size = 0;
  Allocation* opened = nullptr;  // By the process that has imported it.
};

// For hipFree. Returns whether the current GPU had the pointer from
// hipExternalMemoryGetMappedBuffer.
bool close_external_buffer(const Call& call, void* pointer);

}  // namespace fenceline::hip
