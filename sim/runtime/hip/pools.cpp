// Stream-ordered allocation. A pool never reuses an address, so that every stale use is seen.
#include "sim/runtime/hip/allocation.h"
#include "sim/runtime/hip/exports.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

struct MemoryPool {
  // What it keeps beyond the threshold goes back to the GPU when the host synchronises.
  uint64_t reserved(const Call& call) {
    if (std::exchange(synchronizations, call.runtime.synchronizations) !=
        call.runtime.synchronizations)
      trim(release_threshold);
    return used + kept;
  }
  void trim(uint64_t keep) {
    std::erase_if(being_freed, [](const Allocation* block) { return block->freed; });
    uint64_t busy = 0;
    for (const Allocation* block : being_freed) busy += block->size;
    kept = std::min(kept, std::max(busy, keep - std::min(keep, used)));
  }

  DeviceId device{};
  hipMemPoolProps properties{};
  std::map<DeviceId, hipMemAccessFlags> access;
  std::set<Allocation*> blocks;
  std::vector<const Allocation*> being_freed;  // Their streams have not come to that yet.
  std::array<int, 3> reuse_policies{1, 1, 1};
  uint64_t release_threshold = 0;
  uint64_t used = 0;
  uint64_t kept = 0;
  uint64_t most_used = 0;
  uint64_t most_reserved = 0;
  uint64_t synchronizations = 0;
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

  Handles<hipMemPool_t, MemoryPool> all;
  std::map<DeviceId, hipMemPool_t> defaults;
  std::map<DeviceId, hipMemPool_t> chosen;
  std::map<const Allocation*, hipMemPool_t> holders;
  std::set<void*> imported;
};

MemoryPools& pools(const Call& call) { return call.process.state<MemoryPools>(); }

MemoryPool* pool_of(Call& call, hipMemPool_t handle) {
  MemoryPool* pool = call.find(pools(call).all, handle, "the pool");
  return call.failed() ? nullptr : pool;
}

Stream* ordering_stream(Call& call, hipStream_t handle) {
  Stream* stream = call.stream(handle, hipErrorInvalidHandle);
  const auto is_in_the_way = [&](const auto& capture) {
    return capture->origin->stream_kind == StreamKind::kBlocking &&
           capture->origin->device == stream->device;
  };
  if (stream && !call.capture_of(*stream) && !call.is_before(7))
    call.require(std::ranges::none_of(call.runtime.captures, is_in_the_way),
                 "a blocking stream of that GPU is capturing", hipErrorStreamCaptureUnsupported);
  return call.failed() ? nullptr : stream;
}

hipError_t allocate_in_order(Call& call, void** pointer, size_t size, hipMemPool_t handle,
                             Stream& stream) {
  MemoryPool* pool = pool_of(call, handle);
  if (!pool) return call.error;
  const uint64_t limit = pool->properties.maxSize;
  call.require(limit == 0 || size <= limit - pool->used, "the pool is full", hipErrorOutOfMemory);
  Allocation* allocation = hip::allocate_on(call, call.machine.device(pool->device), pointer,
                                            {.coarse = true, .size = size});
  if (!allocation) return call.error;
  allocation->from_pool = true;
  for (const auto& [gpu, flags] : pool->access) allocation->open_to.insert(gpu);
  if (!call.capture_of(stream)) {
    pool->reserved(call);
    pool->blocks.insert(allocation);
    pools(call).holders[allocation] = handle;
    pool->kept -= pool->kept >= size ? size : 0;
    pool->most_used = std::max(pool->most_used, pool->used += size);
    pool->most_reserved = std::max(pool->most_reserved, pool->reserved(call));
  }
  return call.submit(
      stream,
      {Lifetime{allocation}, hipGraphNodeTypeMemAlloc,
       hipMemAllocNodeParams{.poolProps = pool->properties, .bytesize = size, .dptr = *pointer}});
}

bool is_reuse_policy(hipMemPoolAttr attribute) {
  return attribute >= hipMemPoolReuseFollowEventDependencies &&
         attribute <= hipMemPoolReuseAllowInternalDependencies;
}

}  // namespace

hipMemPool_t hip::pool_holding(const Call& call, const Allocation& allocation) {
  const auto found = pools(call).holders.find(&allocation);
  return found == pools(call).holders.end() ? nullptr : found->second;
}

bool hip::close_imported(const Call& call, void* pointer) {
  return !pools(call).imported.extract(pointer).empty();
}

void hip::return_to_pool(const Call& call, const Allocation& allocation) {
  const auto holder = pools(call).holders.extract(&allocation);
  MemoryPool* pool = holder ? pools(call).all.find(holder.mapped()) : nullptr;
  if (!pool) return;
  pool->reserved(call);
  pool->blocks.erase(const_cast<Allocation*>(&allocation));
  pool->being_freed.push_back(&allocation);
  pool->used -= allocation.size;
  pool->kept += allocation.size;
}

FENCELINE_EXPORT hipError_t hipMallocAsync(void** pointer, size_t size, hipStream_t handle) {
  Call call(__func__);
  call.require_given({pointer});
  Stream* stream = ordering_stream(call, handle);
  return stream ? allocate_in_order(call, pointer, size, pools(call).current_of(stream->device),
                                    *stream)
                : call.error;
}

FENCELINE_EXPORT hipError_t hipMallocFromPoolAsync(void** pointer, size_t size, hipMemPool_t pool,
                                                   hipStream_t handle) {
  Call call(__func__);
  call.require_given({pointer, pool});
  Stream* stream = ordering_stream(call, handle);
  return stream ? allocate_in_order(call, pointer, size, pool, *stream) : call.error;
}

FENCELINE_EXPORT hipError_t hipFreeAsync(void* pointer, hipStream_t handle) {
  Call call(__func__);
  call.require(pointer || !call.is_before(7), "the pointer is null");
  Stream* stream = ordering_stream(call, handle);
  if (!stream || !pointer || hip::close_imported(call, pointer)) return call.error;
  Allocation* allocation =
      call.machine.memory().address_space.find_whole(reinterpret_cast<uintptr_t>(pointer));
  // For any other memory, the host waits as hipFree does.
  if (!allocation || !allocation->from_pool) return hip::free_memory(call, pointer);
  if (!call.require(to_pointer(allocation->base) == pointer,
                    "the pointer is not the start of an allocation"))
    return call.error;
  if (!call.capture_of(*stream)) {
    if (!allocation->counted)
      return call.fail(hipErrorInvalidValue, "the allocation was freed already",
                       Diagnostic::Kind::kApiUseAfterFree);
    hip::return_to_pool(call, *allocation);
  }
  return call.submit(*stream, {Lifetime{allocation, true}, hipGraphNodeTypeMemFree});
}

FENCELINE_EXPORT hipError_t hipMemPoolCreate(hipMemPool_t* pool,
                                             const hipMemPoolProps* properties) {
  Call call(__func__, kQuery);
  call.is_supported_in_captures();
  const GpuContext* owner =
      call.require_given({pool, properties}) ? hip::owner_of(call, *properties) : nullptr;
  return owner ? call.give(pool, pools(call).all.add({owner->gpu.id, *properties})) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolDestroy(hipMemPool_t handle) {
  Call call(__func__, kQuery);
  call.is_supported_in_captures();
  const MemoryPool* pool = pool_of(call, handle);
  if (!call.require(pool && handle != pools(call).default_of(pool->device),
                    "a default pool cannot be destroyed"))
    return call.error;
  std::erase_if(pools(call).chosen, [&](const auto& entry) { return entry.second == handle; });
  pools(call).all.remove(handle);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int ordinal) {
  Call call(__func__, kQuery);
  call.require_given({pool});
  const GpuContext* device = call.context(ordinal);
  return device ? call.give(pool, pools(call).default_of(device->gpu.id)) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal, hipErrorInvalidValue);
  return device ? call.give(pool, pools(call).current_of(device->gpu.id)) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceSetMemPool(int ordinal, hipMemPool_t handle) {
  Call call(__func__, kQuery);
  call.is_supported_in_captures();
  const GpuContext* device = call.context(ordinal, hipErrorInvalidValue);
  const MemoryPool* pool = pool_of(call, handle);
  if (call.require(pool && pool->device == device->gpu.id, "the pool is another GPU's",
                   hipErrorInvalidDevice))
    pools(call).chosen[device->gpu.id] = handle;
  return call.error;
}

// As in AMD's runtime, whoever may read may also write, and nothing can be taken back.
FENCELINE_EXPORT hipError_t hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc* list,
                                                size_t count) {
  Call call(__func__);
  call.require(list || count == 0, "the list is null");
  MemoryPool* pool = pool_of(call, handle);
  call.require(count <= call.machine.devices().size(), "the list is longer than there are GPUs",
               hipErrorInvalidDevice);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  for (size_t i = 0; i < count && !call.failed(); ++i) {
    const GpuContext* user = hip::gpu_at(call, list[i].location, hipErrorInvalidDevice);
    call.require(list[i].flags != hipMemAccessFlagsProtNone, "access cannot be taken back",
                 hipErrorInvalidDevice);
    if (!call.require(std::bit_cast<uint32_t>(list[i].flags) <= hipMemAccessFlagsProtReadWrite,
                      "the flags are unknown"))
      break;
    pool->access[user->gpu.id] = list[i].flags;
    for (Allocation* allocation : pool->blocks) allocation->open_to.insert(user->gpu.id);
  }
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolGetAccess(hipMemAccessFlags* flags, hipMemPool_t handle,
                                                hipMemLocation* location) {
  Call call(__func__, kQuery);
  const GpuContext* user = call.require_given({location}) ? hip::gpu_at(call, *location) : nullptr;
  const MemoryPool* pool = pool_of(call, handle);
  if (!pool) return call.error;
  if (pool->device == user->gpu.id) return call.give(flags, hipMemAccessFlagsProtReadWrite);
  return call.give(flags, pool->access.contains(user->gpu.id) ? pool->access.at(user->gpu.id)
                                                              : hipMemAccessFlagsProtNone);
}

FENCELINE_EXPORT hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
                                                   void* value) {
  Call call(__func__, kQuery);
  call.require_given({value});
  MemoryPool* pool = pool_of(call, handle);
  if (!pool) return call.error;
  pool->reserved(call);
  if (is_reuse_policy(attribute)) {
    pool->reuse_policies[attribute - 1] = *static_cast<const int*>(value);
  } else if (attribute == hipMemPoolAttrReleaseThreshold) {
    pool->release_threshold = *static_cast<const uint64_t*>(value);
  } else if (call.require((attribute == hipMemPoolAttrReservedMemHigh ||
                           attribute == hipMemPoolAttrUsedMemHigh) &&
                              *static_cast<const uint64_t*>(value) == 0,
                          "the attribute cannot be set to that")) {
    (attribute == hipMemPoolAttrUsedMemHigh ? pool->most_used : pool->most_reserved) = 0;
  }
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
                                                   void* value) {
  Call call(__func__, kQuery);
  MemoryPool* pool = pool_of(call, handle);
  if (!pool) return call.error;
  if (is_reuse_policy(attribute))
    return call.give(static_cast<int*>(value), pool->reuse_policies[attribute - 1]);
  const std::array sizes{pool->release_threshold, pool->reserved(call), pool->most_reserved,
                         pool->used, pool->most_used};
  const uint32_t index = std::bit_cast<uint32_t>(attribute) - hipMemPoolAttrReleaseThreshold;
  if (!call.require(index < sizes.size(), "the attribute is unknown")) return call.error;
  return call.give(static_cast<uint64_t*>(value), sizes[index]);
}

FENCELINE_EXPORT hipError_t hipMemPoolTrimTo(hipMemPool_t handle, size_t keep) {
  Call call(__func__, kQuery);
  if (MemoryPool* pool = pool_of(call, handle)) pool->trim(keep);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolExportToShareableHandle(void* descriptor, hipMemPool_t handle,
                                                              hipMemAllocationHandleType type,
                                                              unsigned flags) {
  Call call(__func__, kQuery);
  const MemoryPool* pool = pool_of(call, handle);
  call.require(
      pool && flags == 0 && type != hipMemHandleTypeNone && type == pool->properties.handleTypes,
      "the flags are not 0, or the pool was not created for that type of handle");
  if (!pool) return call.error;
  MemoryPool shared{pool->device, pool->properties};
  shared.access = pool->access;
  shared.reuse_policies = pool->reuse_policies;
  return hip::Exports<MemoryPool>::give(call, descriptor, std::move(shared));
}

FENCELINE_EXPORT hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t* pool,
                                                                void* descriptor,
                                                                hipMemAllocationHandleType type,
                                                                unsigned flags) {
  Call call(__func__, kQuery);
  call.require(pool && flags == 0 && type == hipMemHandleTypePosixFileDescriptor,
               "the result pointer is null, or the type or the flags are unknown");
  const MemoryPool* exported = hip::Exports<MemoryPool>::find(
      call, static_cast<int>(reinterpret_cast<intptr_t>(descriptor)));
  return exported ? call.give(pool, pools(call).all.add(*exported)) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData* data, void* pointer) {
  Call call(__func__, kQuery);
  const Allocation* allocation = call.allocation_at(pointer);
  call.require_given({data, pointer});
  call.require(allocation && allocation->from_pool, "the pointer is not into a pool's memory",
               hipErrorOutOfMemory);
  hipMemPoolPtrExportData exported{};
  std::memcpy(exported.reserved, static_cast<const void*>(&pointer), sizeof pointer);
  return call.give(data, exported);
}

FENCELINE_EXPORT hipError_t hipMemPoolImportPointer(void** pointer, hipMemPool_t handle,
                                                    hipMemPoolPtrExportData* data) {
  Call call(__func__);
  call.require_given({pointer, data});
  MemoryPool* pool = pool_of(call, handle);
  if (!pool) return call.error;
  void* exported = nullptr;
  std::memcpy(static_cast<void*>(&exported), data->reserved, sizeof exported);
  const auto address = reinterpret_cast<uintptr_t>(exported);
  Allocation* allocation = call.machine.memory().address_space.find_whole(address);
  if (!call.require(allocation && allocation->from_pool && allocation->is_allocated(),
                    "the memory has been freed", hipErrorOutOfMemory))
    return call.error;
  call.machine.strategy().touch({Resource::Kind::kMappings});
  Allocation& here = call.open_here(*allocation);
  pool->blocks.insert(&here);
  for (const auto& [gpu, flags] : pool->access) here.open_to.insert(gpu);
  void* opened = to_pointer(here.base + (address - allocation->base));
  pools(call).imported.insert(opened);
  return call.give(pointer, opened);
}
