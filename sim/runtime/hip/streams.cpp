// Creating, asking after and waiting for streams.
#include "sim/runtime/hip/waits.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

constexpr int kLowestPriority = 1;
constexpr int kHighestPriority = -1;
constexpr uint32_t kUnitsPerMaskWord = 32;

// Null after a failure.
Stream* create_stream(Call& call, hipStream_t* handle, unsigned flags, int priority) {
  call.require_given({handle});
  if (!call.require(flags <= hipStreamNonBlocking, "the flags are unknown")) return nullptr;
  Stream& stream = call.context().add_stream(
      flags == hipStreamNonBlocking ? StreamKind::kNonBlocking : StreamKind::kBlocking,
      std::clamp(priority, kHighestPriority, kLowestPriority));
  call.give(handle, call.runtime.streams.add(&stream));
  return &stream;
}

// Captured work has not been started, so the host cannot ask about it.
const Stream* started_stream(Call& call, hipStream_t handle) {
  const Stream* stream = call.stream(handle);
  if (!stream || stream->stream_kind == StreamKind::kNull) return stream;
  if (const auto capture = call.capture_of(*stream))
    call.invalidate(*capture, hipErrorStreamCaptureUnsupported, "its work is being captured");
  return call.is_safe_to_interrupt_captures() ? stream : nullptr;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags,
                                                        int priority) {
  Call call(__func__);
  create_stream(call, stream, flags, priority);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  Call call(__func__);
  create_stream(call, stream, flags, 0);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipStreamCreate(hipStream_t* stream) {
  Call call(__func__);
  create_stream(call, stream, hipStreamDefault, 0);
  return call.error;
}

// A mask that names none of the GPU's compute units stands for all.
FENCELINE_EXPORT hipError_t hipExtStreamCreateWithCUMask(hipStream_t* handle, uint32_t words,
                                                         const uint32_t* mask) {
  Call call(__func__);
  call.require(handle != nullptr, "the result pointer is null", hipErrorInvalidHandle);
  call.require(mask && words != 0, "the mask is null or empty");
  Stream* stream = create_stream(call, handle, hipStreamDefault, 0);
  if (!stream) return call.error;
  std::vector<bool> units(call.machine.options().compute_units);
  for (size_t unit = 0; unit < units.size() && unit / kUnitsPerMaskWord < words; ++unit)
    units[unit] = (mask[unit / kUnitsPerMaskWord] >> unit % kUnitsPerMaskWord & 1) != 0;
  stream->restrict_to(std::ranges::count(units, true) == 0 ? std::vector<bool>{} : units);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipExtStreamGetCUMask(hipStream_t handle, uint32_t words,
                                                  uint32_t* mask) {
  Call call(__func__, kQuery);
  const uint32_t units = call.machine.options().compute_units;
  call.require(mask && uint64_t{words} * kUnitsPerMaskWord >= units,
               "the mask is null or too short");
  const Stream* stream = call.stream(handle);
  for (uint32_t first = 0; first < units && !call.failed(); first += kUnitsPerMaskWord) {
    uint32_t word = 0;
    for (uint32_t unit = first; unit < std::min(units, first + kUnitsPerMaskWord); ++unit)
      word |= (stream->may_use(ComputeUnitId{unit}) ? 1U : 0U) << (unit - first);
    call.give(&mask[first / kUnitsPerMaskWord], word);
  }
  return call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  const Call call(__func__, kQuery);
  call.give_if_wanted(lowest, kLowestPriority);
  call.give_if_wanted(highest, kHighestPriority);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamGetFlags(hipStream_t handle, unsigned* flags) {
  Call call(__func__, kQuery);
  const Stream* stream = call.require(handle != nullptr, "the null stream has no flags")
                             ? call.stream(handle)
                             : nullptr;
  return stream ? call.give(flags, stream->stream_kind == StreamKind::kNonBlocking) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamGetPriority(hipStream_t handle, int* priority) {
  Call call(__func__, kQuery);
  const Stream* stream = call.stream(handle);
  return stream ? call.give(priority, stream->priority) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t* device) {
  Call call(__func__, kQuery);
  const Stream* stream = call.stream(handle);
  return stream ? call.give(device, call.ordinal_of(stream->device)) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamGetId(hipStream_t handle, unsigned long long* id) {
  Call call(__func__, kQuery);
  const Stream* stream = call.stream(handle);
  return stream ? call.give(id, raw(stream->id)) : call.error;
}

FENCELINE_EXPORT int hipGetStreamDeviceId(hipStream_t stream) {
  hipDevice_t device = -1;
  return hipStreamGetDevice(stream, &device) == hipSuccess ? device : -1;
}

// HIP lets it return at once, and AMD's runtime waits.
FENCELINE_EXPORT hipError_t hipStreamDestroy(hipStream_t handle) {
  Call call(__func__);
  Stream* stream = call.stream(handle);
  if (!call.require(call.runtime.streams.find(handle) != nullptr,
                    "the null stream cannot be destroyed", hipErrorInvalidHandle))
    return call.error;
  call.runtime.streams.remove(handle);
  std::erase_if(call.runtime.captures,
                [&](const auto& capture) { return capture->origin == stream; });
  if (const auto capture = call.capture_of(*stream)) capture->frontiers.erase(stream);
  hip::synchronize(call, hip::work_of(call, *stream));
  stream->close();
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamSynchronize(hipStream_t handle) {
  Call call(__func__);
  const Stream* stream = started_stream(call, handle);
  if (!stream) return call.error;
  hip::synchronize(call,
                   hip::work_of(call, *stream, handle != hipStreamLegacy || call.is_before(7)));
  if (!handle) call.host.note_drained();
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamQuery(hipStream_t handle) {
  Call call(__func__);
  const Stream* stream = started_stream(call, handle);
  return stream ? hip::query(call, hip::work_of(call, *stream, handle != hipStreamLegacy))
                : call.error;
}
