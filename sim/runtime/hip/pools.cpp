// Stream-ordered allocation. A pool never reuses an address, so that every stale use is seen.
#include "sim/runtime/hip/allocation.h"

using namespace fenceline;
using hip::Call;

namespace {

struct MemoryPool {
  DeviceId device{};
  std::set<DeviceId> open_to;
  std::vector<Allocation*> blocks;
  uint64_t release_threshold = 0;
};

struct MemoryPools {
  hipMemPool_t default_of(DeviceId device) {
    hipMemPool_t& pool = defaults[device];
    if (!pool) pool = all.add({device});
    return pool;
  }
  hipMemPool_t current_of(DeviceId device) {
    return chosen.contains(device) ? chosen[device] : default_of(device);
  }

  hip::Handles<hipMemPool_t, MemoryPool> all;
  std::map<DeviceId, hipMemPool_t> defaults;
  std::map<DeviceId, hipMemPool_t> chosen;
};

MemoryPools& pools(const Call& call) { return call.process.state<MemoryPools>(); }

MemoryPool* pool_of(Call& call, hipMemPool_t handle) {
  return call.find(pools(call).all, handle, "the pool");
}

hipError_t allocate_in_order(Call& call, void** pointer, size_t size, hipMemPool_t handle,
                             Stream& stream) {
  MemoryPool* pool = pool_of(call, handle);
  Allocation* allocation = pool ? hip::allocate_on(call, call.machine.device(pool->device), pointer,
                                                   {.coarse = true, .size = size})
                                : nullptr;
  if (!allocation) return call.error;
  allocation->open_to.insert(pool->open_to.begin(), pool->open_to.end());
  pool->blocks.push_back(allocation);
  allocation->from_graph = call.capture_of(stream) != nullptr;
  return call.submit(stream, Lifetime{allocation});
}

}  // namespace

FENCELINE_EXPORT hipError_t hipMallocAsync(void** pointer, size_t size, hipStream_t handle) {
  Call call(__func__);
  Stream* stream = call.stream(handle);
  return stream ? allocate_in_order(call, pointer, size, pools(call).current_of(stream->device),
                                    *stream)
                : call.error;
}

FENCELINE_EXPORT hipError_t hipMallocFromPoolAsync(void** pointer, size_t size, hipMemPool_t pool,
                                                   hipStream_t handle) {
  Call call(__func__);
  Stream* stream = call.stream(handle);
  return stream ? allocate_in_order(call, pointer, size, pool, *stream) : call.error;
}

FENCELINE_EXPORT hipError_t hipFreeAsync(void* pointer, hipStream_t handle) {
  Call call(__func__);
  Stream* stream = call.stream(handle);
  if (!stream || !pointer) return call.error;
  Allocation* allocation =
      call.machine.memory().address_space.find_whole(reinterpret_cast<uintptr_t>(pointer));
  if (!allocation || to_pointer(allocation->base) != pointer ||
      allocation->kind != RegionKind::kDevice)
    return call.fail(hipErrorInvalidValue, "the pointer is not the start of a device allocation");
  // Later allocations could reuse its bytes without waiting.
  call.machine.device(allocation->device).set_counted(*allocation, false);
  return call.submit(*stream, Lifetime{allocation, true});
}

FENCELINE_EXPORT hipError_t hipMemPoolCreate(hipMemPool_t* pool,
                                             const hipMemPoolProps* properties) {
  Call call(__func__, hip::kQuery);
  const GpuContext* device = call.context(properties->location.id);
  return device ? call.give(pool, pools(call).all.add({device->gpu.id})) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolDestroy(hipMemPool_t handle) {
  Call call(__func__, hip::kQuery);
  const MemoryPool* pool = pool_of(call, handle);
  if (!pool) return call.error;
  if (handle == pools(call).default_of(pool->device))
    return call.fail(hipErrorInvalidValue, "a default pool cannot be destroyed");
  std::erase_if(pools(call).chosen, [&](const auto& entry) { return entry.second == handle; });
  pools(call).all.remove(handle);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int ordinal) {
  Call call(__func__, hip::kQuery);
  const GpuContext* device = call.context(ordinal);
  return device ? call.give(pool, pools(call).default_of(device->gpu.id)) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int ordinal) {
  Call call(__func__, hip::kQuery);
  const GpuContext* device = call.context(ordinal);
  return device ? call.give(pool, pools(call).current_of(device->gpu.id)) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceSetMemPool(int ordinal, hipMemPool_t pool) {
  Call call(__func__, hip::kQuery);
  const GpuContext* device = call.context(ordinal);
  if (device && pool_of(call, pool)) pools(call).chosen[device->gpu.id] = pool;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc* list,
                                                size_t count) {
  Call call(__func__);
  MemoryPool* pool = pool_of(call, handle);
  if (!pool) return call.error;
  call.machine.strategy().touch({Resource::Kind::kMappings});
  for (const hipMemAccessDesc& access : std::span(list, count)) {
    const GpuContext* device = call.context(access.location.id);
    if (!device) return call.error;
    if (access.flags == hipMemAccessFlagsProtRead) call.refuse("for read-only access");
    const auto change = [&](auto& open_to) {
      open_to.erase(device->gpu.id);
      if (access.flags != hipMemAccessFlagsProtNone) open_to.insert(device->gpu.id);
    };
    change(pool->open_to);
    for (Allocation* allocation : pool->blocks) change(allocation->open_to);
  }
  return hipSuccess;
}

// Only the release threshold is kept, to be read back. The other attributes say when memory may be
// reused, which it never is.
FENCELINE_EXPORT hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
                                                   void* value) {
  Call call(__func__, hip::kQuery);
  MemoryPool* pool = pool_of(call, handle);
  if (pool && attribute == hipMemPoolAttrReleaseThreshold)
    pool->release_threshold = *static_cast<const uint64_t*>(value);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
                                                   void* value) {
  Call call(__func__, hip::kQuery);
  if (attribute != hipMemPoolAttrReleaseThreshold)
    call.refuse("for anything but the release threshold");
  const MemoryPool* pool = pool_of(call, handle);
  return pool ? call.give(static_cast<uint64_t*>(value), pool->release_threshold) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolTrimTo(hipMemPool_t handle, size_t /*keep*/) {
  Call call(__func__, hip::kQuery);
  return pool_of(call, handle) ? hipSuccess : call.error;
}
