// What a pointer is into, and hints about managed memory.
#include <fmt/core.h>

#include "sim/runtime/hip/call.h"

using namespace fenceline;
using hip::Call;

namespace {

const Allocation* pinned_block(Call& call, const void* pointer) {
  const Allocation* allocation = call.allocation_at(pointer);
  if (allocation && allocation->kind == RegionKind::kPinned) return allocation;
  call.fail(hipErrorInvalidValue, "the pointer is not to pinned memory");
  return nullptr;
}

// HIP 6 renumbered the memory types, and gave managed and unknown memory types of their own.
hipMemoryType memory_type(const Call& call, const Allocation* allocation) {
  if (!allocation) return {};
  const bool managed = allocation->kind == RegionKind::kManaged;
  const bool on_host = allocation->is_pinned_or_managed();
  if (!call.is_hip_6_or_later()) return on_host ? hipMemoryTypeHost : hipMemoryTypeDevice;
  return static_cast<hipMemoryType>(managed ? 3 : on_host ? 1 : 2);
}

hip::Recorded give_attribute(Call& call, void* out, hipPointer_attribute attribute, void* pointer) {
  const Allocation* allocation = call.allocation_at(pointer);
  if (!allocation) return call.decline(hipErrorInvalidValue);
  const auto give = [&]<class T>(T value) { return call.give(static_cast<T*>(out), value); };
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(memory_type(call, allocation));
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return give(pointer);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
      return allocation->is_pinned_or_managed() ? give(pointer)
                                                : call.decline(hipErrorInvalidValue);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID: return give(uint32_t{raw(allocation->id)});
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
      return give(allocation->kind == RegionKind::kManaged ? 1U : 0U);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give(int{raw(allocation->device)});
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give(to_pointer(allocation->base));
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return give(size_t{allocation->size});
    case HIP_POINTER_ATTRIBUTE_MAPPED: return give(1U);
    default: call.refuse(fmt::format("for attribute {}", static_cast<int>(attribute)));
  }
}

Allocation* hinted_block(Call& call, const void* pointer, size_t size) {
  Allocation* allocation = call.allocation_at(pointer);
  if (allocation && allocation->contains(reinterpret_cast<uintptr_t>(pointer), size))
    return allocation;
  call.fail(hipErrorInvalidValue, "the range is not inside one allocation");
  return nullptr;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipHostGetDevicePointer(void** on_device, void* pointer,
                                                    unsigned /*flags*/) {
  Call call(__func__, Call::Kind::kQuery);
  return pinned_block(call, pointer) ? call.give(on_device, pointer) : call.error;
}

FENCELINE_EXPORT hipError_t hipHostGetFlags(unsigned* flags, void* pointer) {
  Call call(__func__, Call::Kind::kQuery);
  const Allocation* allocation = pinned_block(call, pointer);
  return allocation ? call.give(flags, allocation->flags) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* size,
                                                  hipDeviceptr_t pointer) {
  Call call(__func__, Call::Kind::kQuery);
  const Allocation* allocation = call.allocation_at(pointer);
  if (!allocation) return call.fail(hipErrorNotFound, "the pointer is in no allocation");
  call.give_if_wanted(base, to_pointer(allocation->base));
  call.give_if_wanted(size, allocation->size);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipMemPtrGetInfo(void* pointer, size_t* size) {
  return hipMemGetAddressRange(nullptr, size, pointer);
}

FENCELINE_EXPORT hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes,
                                                    const void* pointer) {
  Call call(__func__, hip::kQuery);
  const Allocation* allocation = call.allocation_at(pointer);
  if (!allocation && !call.is_hip_6_or_later()) return call.decline(hipErrorInvalidValue);
  if (!allocation)
    return call.give(attributes,
                     hipPointerAttribute_t{memory_type(call, allocation), hipInvalidDeviceId});
  void* same = const_cast<void*>(pointer);
  return call.give(
      attributes,
      hipPointerAttribute_t{memory_type(call, allocation), raw(allocation->device), same,
                            allocation->is_pinned_or_managed() ? same : nullptr,
                            allocation->kind == RegionKind::kManaged ? 1 : 0, allocation->flags});
}

FENCELINE_EXPORT hipError_t hipPointerGetAttribute(void* out, hipPointer_attribute attribute,
                                                   hipDeviceptr_t pointer) {
  Call call(__func__, hip::kQuery);
  return give_attribute(call, out, attribute, pointer);
}

FENCELINE_EXPORT hipError_t hipDrvPointerGetAttributes(unsigned count,
                                                       hipPointer_attribute* attributes, void** out,
                                                       hipDeviceptr_t pointer) {
  Call call(__func__, hip::kQuery);
  for (unsigned i = 0; i < count; ++i) give_attribute(call, out[i], attributes[i], pointer);
  return call.error;
}

// Where the pages lie changes no result.
FENCELINE_EXPORT hipError_t hipMemPrefetchAsync(const void* pointer, size_t size, int device,
                                                hipStream_t handle) {
  Call call(__func__);
  if (!hinted_block(call, pointer, size) || (device != hipCpuDeviceId && !call.context(device)))
    return call.error;
  Stream* stream = call.stream(handle);
  return stream ? call.submit(*stream, Marker{}) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemAdvise(const void* pointer, size_t size, hipMemoryAdvise advice,
                                         int /*device*/) {
  Call call(__func__);
  Allocation* allocation = hinted_block(call, pointer, size);
  if (!allocation || advice < hipMemAdviseSetCoarseGrain) return call.error;
  if (size != allocation->size) call.refuse("when it changes the grain of part of an allocation");
  call.machine.strategy().touch({Resource::Kind::kMappings});
  allocation->coarse = advice == hipMemAdviseSetCoarseGrain;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* pointer, size_t size,
                                                    unsigned /*flags*/) {
  Call call(__func__);
  return call.stream(stream) && hinted_block(call, pointer, size) ? hipSuccess : call.error;
}
