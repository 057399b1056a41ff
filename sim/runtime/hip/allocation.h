// What the allocators share.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// Stores the address through `pointer`. Null for no bytes, and after a failure.
Allocation* allocate_on(Call& call, Device& device, void** pointer, Region region);
// As hipFree does it.
hipError_t free_memory(Call& call, void* pointer);
// Whether the pointer was imported into a pool. Freeing it then frees nothing.
bool close_imported(const Call& call, void* pointer);
// Its pool, if it has one, keeps the bytes for later.
void return_to_pool(const Call& call, const Allocation& allocation);
hipMemPool_t pool_holding(const Call& call, const Allocation& allocation);

// These two return null after a failure.
GpuContext* gpu_at(Call& call, const hipMemLocation& location,
                   hipError_t code = hipErrorInvalidValue);
GpuContext* owner_of(Call& call, const hipMemPoolProps& properties);

}  // namespace fenceline::hip
