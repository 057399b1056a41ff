// What a pointer is into.
#include "sim/runtime/hip/allocation.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

// HIP 6 has numbered them anew.
uint32_t memory_type(const Call& call, const Allocation* allocation) {
  constexpr std::array kOlder{hipMemoryTypeUnregistered, hipMemoryTypeHost, hipMemoryTypeDevice,
                              hipMemoryTypeManaged};
  uint32_t number = 0;
  if (allocation)
    number = allocation->kind == RegionKind::kManaged  ? 3
             : allocation->kind == RegionKind::kPinned ? 1
                                                       : 2;
  return call.has_hip_5_headers() ? kOlder[number] : number;
}

// Each has the width that AMD's runtime writes. For unknown memory it is 0, and the result is an
// error.
hipError_t give_attribute(Call& call, void* out, hipPointer_attribute attribute, void* pointer) {
  const Allocation* allocation = call.allocation_at(pointer);
  const Allocation nothing{Region{}};
  const Allocation& known = allocation ? *allocation : nothing;
  const auto give = [&]<class T>(T value, bool is_right = true) {
    call.give_if_wanted(static_cast<T*>(out), value);
    return allocation && is_right ? hipSuccess : hipErrorInvalidValue;
  };
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_CONTEXT:
      return give(allocation ? hip::context_handle(known.device) : nullptr);
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: {
      const hipError_t result = give(memory_type(call, allocation));
      return call.is_before(7) ? result : hipSuccess;
    }
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return give(allocation ? pointer : nullptr);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
      return give(known.is_pinned_or_managed() ? pointer : nullptr, known.is_pinned_or_managed());
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS: return give(known.has_synchronous_copies);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID: return give(uint32_t{raw(known.id)});
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED: return give(known.kind == RegionKind::kManaged);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(allocation ? call.ordinal_of(known.device) : hipInvalidDeviceId);
    case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
      return call.is_before(7, 11) ? hipErrorNotSupported
                                   : give(int{known.kind == RegionKind::kDevice && !known.backing});
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give(to_pointer(known.base));
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return give(static_cast<uint32_t>(known.size));
    case HIP_POINTER_ATTRIBUTE_MAPPED: return give(allocation != nullptr);
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: return give(known.flags);
    case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return give(hip::pool_holding(call, known));
    case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
    case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: return hipErrorNotSupported;
    default: return hipErrorInvalidValue;
  }
}

}  // namespace

FENCELINE_EXPORT hipError_t hipHostGetDevicePointer(void** on_device, void* pointer,
                                                    unsigned flags) {
  Call call(__func__, kQuery);
  call.require(flags == 0, "the flags must be 0");
  call.require(call.allocation_at(pointer) != nullptr, "the pointer is not to pinned memory");
  return call.give(on_device, pointer);
}

FENCELINE_EXPORT hipError_t hipHostGetFlags(unsigned* flags, void* pointer) {
  Call call(__func__, kQuery);
  const Allocation* allocation = call.allocation_at(pointer);
  if (!call.require(allocation && allocation->is_pinned_or_managed() &&
                        call.machine.memory().address_space.spans(allocation->base),
                    "the pointer is not to memory from hipHostMalloc"))
    return call.error;
  return call.give(flags, allocation->flags);
}

FENCELINE_EXPORT hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* size,
                                                  hipDeviceptr_t pointer) {
  Call call(__func__, kQuery);
  const Allocation* allocation = call.allocation_at(pointer);
  if (!allocation) return call.fail(hipErrorNotFound, "the pointer is in no allocation");
  call.give_if_wanted(base, to_pointer(allocation->base));
  call.give_if_wanted(size, allocation->extent());
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipMemPtrGetInfo(void* pointer, size_t* size) {
  Call call(__func__, kQuery);
  const Allocation* allocation = call.allocation_at(pointer);
  call.require(allocation || (!pointer && !call.is_before(7)), "the pointer is in no allocation");
  return call.give(size, allocation ? allocation->size : 0);
}

FENCELINE_EXPORT hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes,
                                                    const void* pointer) {
  Call call(__func__, kQuery);
  if (!pointer && call.is_before(7)) return call.decline(hipErrorInvalidValue);
  const Allocation* allocation = call.allocation_at(pointer);
  hipPointerAttribute_t found{.type = std::bit_cast<hipMemoryType>(memory_type(call, allocation)),
                              .device = hipInvalidDeviceId};
  if (!allocation) return call.give(attributes, found);
  found.device = call.ordinal_of(allocation->device);
  found.devicePointer = const_cast<void*>(pointer);
  found.hostPointer = allocation->is_pinned_or_managed() ? found.devicePointer : nullptr;
  found.isManaged = allocation->kind == RegionKind::kManaged ? 1 : 0;
  found.allocationFlags = allocation->flags;
  return call.give(attributes, found);
}

FENCELINE_EXPORT hipError_t hipPointerGetAttribute(void* out, hipPointer_attribute attribute,
                                                   hipDeviceptr_t pointer) {
  Call call(__func__, kQuery);
  if (!call.require_given({out, pointer})) return call.error;
  const hipError_t result = give_attribute(call, out, attribute, pointer);
  return result == hipSuccess ? hipSuccess : call.decline(result);
}

// What it cannot answer is left at 0.
FENCELINE_EXPORT hipError_t hipDrvPointerGetAttributes(unsigned count,
                                                       hipPointer_attribute* attributes, void** out,
                                                       hipDeviceptr_t pointer) {
  Call call(__func__, kQuery);
  if (!call.require(count != 0 && attributes && out && pointer, "an argument is null or 0"))
    return call.error;
  for (unsigned i = 0; i < count; ++i) (void)give_attribute(call, out[i], attributes[i], pointer);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipPointerSetAttribute(const void* value,
                                                   hipPointer_attribute attribute,
                                                   hipDeviceptr_t pointer) {
  Call call(__func__);
  call.require_given({value, pointer});
  call.require(attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, "the attribute cannot be set");
  Allocation* allocation = call.allocation_at(pointer);
  if (call.require(allocation != nullptr, "the pointer is in no allocation",
                   hipErrorInvalidDevicePointer))
    allocation->has_synchronous_copies = *static_cast<const uint8_t*>(value) != 0;
  return call.error;
}
