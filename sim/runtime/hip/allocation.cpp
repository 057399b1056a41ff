// Allocating and freeing memory.
#include <fmt/core.h>

#include "sim/runtime/hip/allocation.h"
#include "sim/runtime/hip/host_buffers.h"
#include "sim/support/round_up.h"

using namespace fenceline;

using hip::Call;

namespace {

// Flags that HIP 5.2's header does not have yet.
constexpr unsigned kMallocUncached = 3;
constexpr unsigned kMallocContiguous = 4;
constexpr size_t kPitchAlignment = 256;

hipError_t allocate(Call& call, void** pointer, size_t size, RegionKind kind, bool coarse,
                    unsigned flags = 0) {
  if (!call.is_safe_to_interrupt_captures()) return call.error;
  const bool uncached = kind == RegionKind::kDevice && flags == kMallocUncached;
  if (Allocation* allocation =
          hip::allocate_on(call, call.context().gpu, pointer,
                           {.kind = kind, .coarse = coarse, .uncached = uncached, .size = size}))
    allocation->flags = flags;
  return call.error;
}

hipError_t allocate_pinned(Call& call, void** pointer, size_t size, unsigned flags) {
  const bool coarse = (flags & hipHostMallocNonCoherent) != 0;
  if (coarse && (flags & hipHostMallocCoherent) != 0) {
    return call.fail(hipErrorInvalidValue, "memory cannot be both coherent and non-coherent");
  }
  return allocate(call, pointer, size, RegionKind::kPinned, coarse, flags);
}

hipError_t free_allocation(Call& call, void* pointer, bool registered) {
  if (!pointer && !registered) return hipSuccess;
  if (!call.is_safe_to_interrupt_captures()) return call.error;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  Allocation* allocation = call.machine.memory().address_space.find_whole(address);
  if (!allocation && registered && call.machine.memory().address_space.forget_orphan(address))
    return hipSuccess;
  if (!allocation || allocation->base != address || allocation->name ||
      call.machine.memory().address_space.spans(address) == registered) {
    return call.fail(registered ? hipErrorHostMemoryNotRegistered : hipErrorInvalidValue,
                     "the pointer is not the start of an allocation of this kind");
  }
  // Only the owner's work is waited for, not that of its peers.
  GpuContext& owner = call.process.context(allocation->device);
  if (allocation->is_allocated()) owner.drain(call.name);
  if (allocation->freed) return call.fail(hipErrorInvalidValue, "the allocation was freed already");
  owner.gpu.set_counted(*allocation, false);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  call.machine.memory().address_space.free(*allocation, call.host.thread(), call.site);
  return hipSuccess;
}

}  // namespace

Allocation* hip::allocate_on(Call& call, Device& device, void** pointer, Region region) {
  if (call.give(pointer, nullptr) != hipSuccess || region.size == 0) return nullptr;
  const bool on_device = region.kind == RegionKind::kDevice;
  if (region.size > (on_device ? device.free_bytes() : kMemoryPerGpu)) {
    call.fail(hipErrorOutOfMemory, fmt::format("{} bytes do not fit", region.size));
    return nullptr;
  }
  region.device = device.id;
  region.allocated_at = call.site;
  Allocation& allocation = call.machine.allocate_or_stop(region);
  device.set_counted(allocation, on_device);
  *pointer = to_pointer(allocation.base);
  return &allocation;
}

FENCELINE_EXPORT hipError_t hipMalloc(void** pointer, size_t size) {
  Call call(__func__);
  return allocate(call, pointer, size, RegionKind::kDevice, true);
}

FENCELINE_EXPORT hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width,
                                           size_t height) {
  Call call(__func__);
  const size_t rounded = round_up(width, kPitchAlignment);
  if (call.give(pitch, rounded) != hipSuccess) return call.error;
  return allocate(call, pointer, rounded * height, RegionKind::kDevice, true);
}

FENCELINE_EXPORT hipError_t hipMalloc3D(hipPitchedPtr* made, hipExtent extent) {
  Call call(__func__, hip::kQuery);
  if (call.give(made, hipPitchedPtr{nullptr, 0, extent.width, extent.height}) != hipSuccess)
    return call.error;
  return hipMallocPitch(&made->ptr, &made->pitch, extent.width, extent.height * extent.depth);
}

FENCELINE_EXPORT hipError_t hipExtMallocWithFlags(void** pointer, size_t size, unsigned flags) {
  Call call(__func__);
  if (flags > kMallocContiguous) return call.fail(hipErrorInvalidValue, "the flags are unknown");
  return allocate(call, pointer, size, RegionKind::kDevice,
                  flags == hipDeviceMallocDefault || flags == kMallocContiguous, flags);
}

FENCELINE_EXPORT hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  Call call(__func__);
  if (size == 0 || (flags != hipMemAttachGlobal && flags != hipMemAttachHost)) {
    return call.fail(hipErrorInvalidValue, "the size is zero or the flags are unknown");
  }
  return allocate(call, pointer, size, RegionKind::kManaged, false, flags);
}

FENCELINE_EXPORT hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  Call call(__func__);
  return allocate_pinned(call, pointer, size, flags);
}

FENCELINE_EXPORT hipError_t hipHostAlloc(void** pointer, size_t size, unsigned flags) {
  Call call(__func__);
  return allocate_pinned(call, pointer, size, flags);
}

FENCELINE_EXPORT hipError_t hipExtHostAlloc(void** pointer, size_t size, unsigned flags) {
  return hipHostMalloc(pointer, size, flags);
}

FENCELINE_EXPORT hipError_t hipMallocHost(void** pointer, size_t size) {
  Call call(__func__);
  return allocate_pinned(call, pointer, size, hipHostMallocDefault);
}

FENCELINE_EXPORT hipError_t hipHostRegister(void* pointer, size_t size, unsigned flags) {
  Call call(__func__);
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (!pointer || size == 0) return call.fail(hipErrorInvalidValue, "the range is empty");
  call.machine.strategy().touch({Resource::Kind::kMappings});
  AddressSpace& address_space = call.machine.memory().address_space;
  if (address_space.find(address) || address_space.find_adopted_overlap(address, size)) {
    return call.decline(hipErrorHostMemoryAlreadyRegistered);
  }
  hip::check_host_buffer(call, address, size, "range");
  call.machine.expect_adopted_memory();
  Allocation& allocation =
      address_space.adopt({.kind = RegionKind::kPinned,
                           .device = call.host.device,
                           .coarse = (flags & hipExtHostRegisterCoarseGrained) != 0,
                           .initialized = true,
                           .base = address,
                           .size = size,
                           .allocated_at = call.site});
  allocation.flags = flags;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipHostUnregister(void* pointer) {
  Call call(__func__);
  return free_allocation(call, pointer, true);
}

FENCELINE_EXPORT hipError_t hipFree(void* pointer) {
  Call call(__func__);
  return free_allocation(call, pointer, false);
}

FENCELINE_EXPORT hipError_t hipHostFree(void* pointer) {
  Call call(__func__);
  return free_allocation(call, pointer, false);
}

FENCELINE_EXPORT hipError_t hipFreeHost(void* pointer) {
  Call call(__func__);
  return free_allocation(call, pointer, false);
}
