// Hints about managed memory. Where the pages lie changes no result.
#include "sim/runtime/hip/call.h"

using namespace fenceline;
using hip::Call;

namespace {

// They are kept for a whole allocation, to be read back.
struct Hints {
  int is_read_mostly = 0;
  int preferred = hipInvalidDeviceId;
  int prefetched = hipInvalidDeviceId;
  std::set<int> accessed_by;
};

Hints& hints_of(const Call& call, const Allocation* allocation) {
  return call.process.state<std::map<const Allocation*, Hints>>()[allocation];
}

Allocation* hinted_allocation(Call& call, const void* pointer, size_t size) {
  Allocation* allocation = call.allocation_at(pointer);
  return call.require(allocation && size != 0 &&
                          allocation->contains(reinterpret_cast<uintptr_t>(pointer), size),
                      "the range is empty, or not inside one allocation")
             ? allocation
             : nullptr;
}

void give_hint(Call& call, const Allocation& allocation, hipMemRangeAttribute attribute, void* data,
               size_t size) {
  const Hints& hints = hints_of(call, &allocation);
  std::vector<int> values;
  switch (attribute) {
    case hipMemRangeAttributeReadMostly: values = {hints.is_read_mostly}; break;
    case hipMemRangeAttributePreferredLocation: values = {hints.preferred}; break;
    case hipMemRangeAttributeLastPrefetchLocation: values = {hints.prefetched}; break;
    case hipMemRangeAttributeCoherencyMode: values = {allocation.coarse ? 1 : 0}; break;
    case hipMemRangeAttributeAccessedBy:
      values.assign(hints.accessed_by.begin(), hints.accessed_by.end());
      values.resize(std::min<size_t>(size / sizeof(int), 2 * MachineOptions::kMaxGpus),
                    hipInvalidDeviceId);
      break;
    default: call.fail(hipErrorInvalidValue, "the attribute is unknown");
  }
  call.require(data && size != 0 && size == values.size() * sizeof(int),
               "the result pointer is null, or has the wrong size");
  for (size_t i = 0; i < values.size(); ++i) call.give(static_cast<int*>(data) + i, values[i]);
}

}  // namespace

// For a GPU, the null stream is that GPU's.
FENCELINE_EXPORT hipError_t hipMemPrefetchAsync(const void* pointer, size_t size, int device,
                                                hipStream_t handle) {
  Call call(__func__);
  const Allocation* allocation = hinted_allocation(call, pointer, size);
  GpuContext* target = device == hipCpuDeviceId ? &call.context() : call.context(device);
  Stream* stream = call.stream(handle);
  if (!call.is_before(7)) call.is_safe_to_interrupt_captures();
  if (call.failed()) return call.error;
  hints_of(call, allocation).prefetched = device;
  (stream->stream_kind == StreamKind::kNull ? target->null_stream() : *stream)
      .enqueue(Marker{}, call.site);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipMemAdvise(const void* pointer, size_t size, hipMemoryAdvise advice,
                                         int device) {
  Call call(__func__);
  call.is_supported_in_captures();
  Allocation* allocation = hinted_allocation(call, pointer, size);
  if (advice > hipMemAdviseUnsetReadMostly && device != hipCpuDeviceId) call.context(device);
  if (call.failed()) return call.error;
  Hints& hints = hints_of(call, allocation);
  switch (advice) {
    case hipMemAdviseSetReadMostly:
    case hipMemAdviseUnsetReadMostly:
      hints.is_read_mostly = advice == hipMemAdviseSetReadMostly ? 1 : 0;
      break;
    case hipMemAdviseSetPreferredLocation: hints.preferred = device; break;
    case hipMemAdviseUnsetPreferredLocation: hints.preferred = hipInvalidDeviceId; break;
    case hipMemAdviseSetAccessedBy: hints.accessed_by.insert(device); break;
    case hipMemAdviseUnsetAccessedBy: hints.accessed_by.erase(device); break;
    case hipMemAdviseSetCoarseGrain:
    case hipMemAdviseUnsetCoarseGrain:
      if (size != allocation->size)
        call.refuse("when it changes the grain of part of an allocation");
      call.machine.strategy().touch({Resource::Kind::kMappings});
      allocation->coarse = advice == hipMemAdviseSetCoarseGrain;
      break;
    default: call.fail(hipErrorInvalidValue, "the advice is unknown");
  }
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemRangeGetAttribute(void* data, size_t data_size,
                                                    hipMemRangeAttribute attribute,
                                                    const void* pointer, size_t size) {
  Call call(__func__, hip::kQuery);
  if (const Allocation* allocation = hinted_allocation(call, pointer, size))
    give_hint(call, *allocation, attribute, data, data_size);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemRangeGetAttributes(void** data, size_t* data_sizes,
                                                     hipMemRangeAttribute* attributes, size_t count,
                                                     const void* pointer, size_t size) {
  Call call(__func__, hip::kQuery);
  call.require(data && data_sizes && attributes && count != 0, "a list is null or empty");
  const Allocation* allocation = hinted_allocation(call, pointer, size);
  call.require(allocation && allocation->is_pinned_or_managed(),
               "the memory is neither managed nor pinned");
  for (size_t i = 0; i < count && !call.failed(); ++i)
    give_hint(call, *allocation, attributes[i], data[i], data_sizes[i]);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* pointer, size_t size,
                                                    unsigned flags) {
  Call call(__func__);
  call.stream(stream);
  call.require(flags == hipMemAttachGlobal || flags == hipMemAttachHost ||
                   (flags == hipMemAttachSingle && stream),
               "the flags are unknown, or need a stream");
  const Allocation* allocation = call.allocation_at(pointer);
  call.require(allocation && (allocation->kind != RegionKind::kManaged || size == 0 ||
                              size == allocation->size),
               "the range is not one whole allocation");
  return call.error;
}
