// Allocating and freeing memory.
#include "sim/runtime/hip/allocation.h"

#include <fmt/core.h>

#include "sim/runtime/hip/external_memory.h"
#include "sim/runtime/hip/host_buffers.h"
#include "sim/support/round_up.h"

using namespace fenceline;
using hip::Call;

namespace {

constexpr size_t kPitchAlignment = 256;

hipError_t allocate(Call& call, void** pointer, Region region, unsigned flags = 0) {
  if (Allocation* allocation = hip::allocate_on(call, call.context().gpu, pointer, region))
    allocation->flags = flags;
  return call.error;
}

bool is_coherent_by_default() {
  const char* setting = std::getenv("HIP_HOST_COHERENT");
  return setting && std::string_view(setting) != "0";
}

hipError_t allocate_pinned(Call& call, void** pointer, size_t size, unsigned flags) {
  constexpr unsigned kGrains =
      hipHostMallocCoherent | hipHostMallocNonCoherent | hipHostMallocUncached;
  constexpr unsigned kCoherent =
      hipHostMallocCoherent | hipHostMallocMapped | hipHostMallocNumaUser | hipHostMallocUncached;
  call.is_safe_to_interrupt_captures();
  call.require(size == 0 || std::popcount(flags & kGrains) <= 1,
               "memory cannot be both coherent and non-coherent");
  const bool coarse = (flags & hipHostMallocNonCoherent) != 0 ||
                      (flags != 0 && (flags & kCoherent) == 0 && !is_coherent_by_default());
  return allocate(call, pointer, {.kind = RegionKind::kPinned, .coarse = coarse, .size = size},
                  flags);
}

hipError_t allocate_rows(Call& call, void** pointer, size_t* pitch, size_t width, size_t height,
                         size_t depth = 1) {
  call.is_safe_to_interrupt_captures();
  const size_t rounded =
      height == 0 || depth == 0 ? 0 : round_up(std::min<size_t>(width, INT64_MAX), kPitchAlignment);
  size_t size = 0;
  const bool overflows =
      __builtin_mul_overflow(rounded, height, &size) || __builtin_mul_overflow(size, depth, &size);
  call.require_given({pointer});
  call.give(pitch, rounded);
  return allocate(call, pointer, {.coarse = true, .size = overflows ? SIZE_MAX : size});
}

// Only the owner's work is waited for, not that of its peers.
hipError_t end_allocation(Call& call, Allocation& allocation) {
  GpuContext& owner = call.process.context(allocation.device);
  const bool waits =
      !allocation.from_pool || call.is_before(7) || allocation.pending_allocations != 0;
  if (allocation.is_allocated() && waits) owner.drain(call.name);
  if (!call.require(!allocation.freed, "the allocation was freed already")) return call.error;
  hip::return_to_pool(call, allocation);
  owner.gpu.set_counted(allocation, false);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  call.machine.memory().address_space.free(allocation, call.host.thread(), call.site);
  return hipSuccess;
}

}  // namespace

Allocation* hip::allocate_on(Call& call, Device& device, void** pointer, Region region) {
  if (call.give(pointer, nullptr) != hipSuccess || region.size == 0) return nullptr;
  const bool on_device = region.kind == RegionKind::kDevice;
  if (!call.require(
          region.size <= (on_device ? device.free_bytes() : call.machine.model().memory_bytes),
          fmt::format("{} bytes do not fit", region.size), hipErrorOutOfMemory))
    return nullptr;
  region.device = device.id;
  region.allocated_at = call.site;
  Allocation& allocation = call.machine.allocate_or_stop(region);
  device.set_counted(allocation, on_device);
  *pointer = to_pointer(allocation.base);
  return &allocation;
}

hipError_t hip::free_memory(Call& call, void* pointer) {
  if (!call.is_safe_to_interrupt_captures() || !pointer || close_external_buffer(call, pointer) ||
      close_imported(call, pointer))
    return call.error;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const AddressSpace& space = call.machine.memory().address_space;
  Allocation* allocation = space.spans(address) ? space.find_whole(address) : nullptr;
  if (!call.require(allocation && allocation->base == address &&
                        allocation->process == call.process.id && !allocation->backing &&
                        !allocation->name && !allocation->is_reservation &&
                        !allocation->from_kernel,
                    "the pointer is not the start of an allocation of this kind"))
    return call.error;
  return end_allocation(call, *allocation);
}

GpuContext* hip::gpu_at(Call& call, const hipMemLocation& location, hipError_t code) {
  return call.require(location.type == hipMemLocationTypeDevice, "the location is no GPU")
             ? call.context(location.id, code)
             : nullptr;
}

GpuContext* hip::owner_of(Call& call, const hipMemPoolProps& properties) {
  call.require(properties.allocType == hipMemAllocationTypePinned,
               "the type must be hipMemAllocationTypePinned");
  return gpu_at(call, properties.location);
}

FENCELINE_EXPORT hipError_t hipMalloc(void** pointer, size_t size) {
  Call call(__func__);
  call.is_safe_to_interrupt_captures();
  return allocate(call, pointer, {.coarse = true, .size = size});
}

FENCELINE_EXPORT hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width,
                                           size_t height) {
  Call call(__func__);
  return allocate_rows(call, pointer, pitch, width, height);
}

FENCELINE_EXPORT hipError_t hipMemAllocPitch(hipDeviceptr_t* pointer, size_t* pitch, size_t width,
                                             size_t height, unsigned element) {
  Call call(__func__);
  call.require(width != 0 && height != 0, "the width or the height is 0");
  call.require(element == 4 || element == 8 || element == 16,
               "an element must have 4, 8 or 16 bytes");
  return allocate_rows(call, pointer, pitch, width, height);
}

FENCELINE_EXPORT hipError_t hipMalloc3D(hipPitchedPtr* made, hipExtent extent) {
  Call call(__func__);
  if (call.give(made, hipPitchedPtr{nullptr, 0, extent.width, extent.height}) != hipSuccess)
    return call.error;
  return allocate_rows(call, &made->ptr, &made->pitch, extent.width, extent.height, extent.depth);
}

FENCELINE_EXPORT hipError_t hipExtMallocWithFlags(void** pointer, size_t size, unsigned flags) {
  Call call(__func__);
  call.require(flags <= hipDeviceMallocContiguous, "the flags are unknown");
  call.require(flags != hipMallocSignalMemory || size == sizeof(uint64_t), "a signal has 8 bytes");
  return allocate(
      call, pointer,
      {.kind = flags == hipMallocSignalMemory ? RegionKind::kPinned : RegionKind::kDevice,
       .coarse = flags == hipDeviceMallocDefault || flags == hipDeviceMallocContiguous,
       .uncached = flags == hipDeviceMallocUncached,
       .size = size},
      flags);
}

FENCELINE_EXPORT hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  Call call(__func__);
  call.is_safe_to_interrupt_captures();
  call.is_supported_in_captures();
  call.require(size != 0 && (flags == hipMemAttachGlobal || flags == hipMemAttachHost),
               "the size is zero or the flags are unknown");
  return allocate(call, pointer, {.kind = RegionKind::kManaged, .size = size}, flags);
}

FENCELINE_EXPORT hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  Call call(__func__);
  return allocate_pinned(call, pointer, size, flags);
}

FENCELINE_EXPORT hipError_t hipHostAlloc(void** pointer, size_t size, unsigned flags) {
  constexpr unsigned kKnown =
      hipHostAllocPortable | hipHostAllocMapped | hipHostAllocWriteCombined | hipHostAllocUncached;
  Call call(__func__);
  call.require((flags & ~kKnown) == 0, "the flags are unknown");
  return allocate_pinned(call, pointer, size, flags);
}

FENCELINE_EXPORT hipError_t hipExtHostAlloc(void** pointer, size_t size, unsigned flags) {
  return hipHostMalloc(pointer, size, flags);
}

FENCELINE_EXPORT hipError_t hipMemAllocHost(void** pointer, size_t size) {
  Call call(__func__);
  return allocate_pinned(call, pointer, size, hipHostMallocDefault);
}

// Unlike hipHostMalloc's, its memory is not coherent.
FENCELINE_EXPORT hipError_t hipMallocHost(void** pointer, size_t size) {
  Call call(__func__);
  call.is_safe_to_interrupt_captures();
  return allocate(call, pointer, {.kind = RegionKind::kPinned, .coarse = true, .size = size});
}

FENCELINE_EXPORT hipError_t hipHostRegister(void* pointer, size_t size, unsigned flags) {
  constexpr unsigned kKnown = hipHostRegisterPortable | hipHostRegisterMapped |
                              hipHostRegisterIoMemory | hipExtHostRegisterCoarseGrained |
                              hipExtHostRegisterUncached;
  Call call(__func__);
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  AddressSpace& address_space = call.machine.memory().address_space;
  call.is_safe_to_interrupt_captures();
  call.require(pointer && size != 0 && size <= call.machine.model().memory_bytes,
               "the pointer is null, or the size is 0 or absurd");
  if (!call.require((flags & ~kKnown) == 0, "the flags are unknown")) return call.error;
  if (address_space.spans(address) || address_space.find_adopted_overlap(address, size))
    return call.decline(hipErrorHostMemoryAlreadyRegistered);
  hip::check_host_buffer(call.process, call.name, address, size, "range");
  if (const auto* shared = address_space.shared_range_at(address);
      shared && call.machine.registry().has_ranks &&
      (shared->first != address || shared->second.offset != 0))
    call.refuse("for the middle of memory that processes share");
  call.machine.strategy().touch({Resource::Kind::kMappings});
  call.machine.expect_adopted_memory();
  Allocation& allocation = address_space.adopt(
      {.kind = RegionKind::kPinned,
       .device = call.host.device,
       .coarse = (flags & hipExtHostRegisterCoarseGrained) != 0 && !call.is_before(7),
       .initialized = true,
       .base = address,
       .size = size,
       .allocated_at = call.site});
  allocation.flags = flags;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipHostUnregister(void* pointer) {
  Call call(__func__);
  call.is_safe_to_interrupt_captures();
  if (!call.require_given({pointer})) return call.error;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  AddressSpace& space = call.machine.memory().address_space;
  Allocation* allocation = space.spans(address) ? nullptr : space.find_whole(address);
  if (!allocation && space.forget_orphan(address)) return hipSuccess;
  if (!call.require(allocation && allocation->base == address,
                    "the pointer is not the start of an allocation of this kind",
                    hipErrorHostMemoryNotRegistered))
    return call.error;
  return end_allocation(call, *allocation);
}

FENCELINE_EXPORT hipError_t hipFree(void* pointer) {
  Call call(__func__);
  return hip::free_memory(call, pointer);
}

FENCELINE_EXPORT hipError_t hipHostFree(void* pointer) {
  Call call(__func__);
  return hip::free_memory(call, pointer);
}

FENCELINE_EXPORT hipError_t hipFreeHost(void* pointer) {
  Call call(__func__);
  return hip::free_memory(call, pointer);
}
