// Streams and events.
#include "sim/hip/call.h"

using namespace fenceline;
using hip::Call;
using hip::Event;

namespace {

constexpr int kLowestPriority = 1;
constexpr int kHighestPriority = -1;
// hipEventReleaseToSystem, hipEventReleaseToDevice and hipEventDisableSystemFence.
constexpr unsigned kEventScopeFlags = 0xe0000000;
constexpr unsigned kEventOtherFlags =
    hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;

hipError_t create_stream(std::string_view name, hipStream_t* handle, unsigned flags, int priority) {
  Call call(name);
  if (flags > hipStreamNonBlocking) return call.fail(hipErrorInvalidValue, "the flags are unknown");
  Stream& stream = call.device().add_stream(
      flags == hipStreamNonBlocking ? StreamKind::kNonBlocking : StreamKind::kBlocking,
      std::clamp(priority, kHighestPriority, kLowestPriority));
  return call.give(handle, call.runtime.streams.add(&stream));
}

hipError_t create_event(std::string_view name, hipEvent_t* handle, unsigned flags) {
  Call call(name);
  if ((flags & ~(kEventScopeFlags | kEventOtherFlags)) != 0 ||
      std::popcount(flags & kEventScopeFlags) > 1) {
    return call.fail(hipErrorInvalidValue, "the flags are unknown or exclude each other");
  }
  return call.give(handle, call.runtime.events.add({call.host.device, flags, nullptr}));
}

// The null stream stands for its GPU's blocking streams too.
std::vector<Dependency> work_of(const Call& call, const Stream& stream) {
  call.machine.strategy.touch(
      {Resource::Kind::kStreams, raw(stream.device), Resource::Use::kShared});
  std::vector<Dependency> work;
  if (stream.last()) work.push_back({stream.last()});
  if (stream.stream_kind == StreamKind::kNull) stream.add_null_stream_dependencies(work);
  return work;
}

std::vector<Dependency> work_of(const Call& call, const Event& event) {
  call.machine.strategy.touch(
      {Resource::Kind::kStreams, raw(event.device), Resource::Use::kShared});
  return event.recorded ? std::vector{event.dependency()} : std::vector<Dependency>{};
}

bool is_done(const Call& call, const Dependency& dependency) {
  call.machine.strategy.touch({Resource::Kind::kProgress, raw(dependency.on->device)});
  return dependency.on->done;
}

hipError_t synchronize(const Call& call, const std::vector<Dependency>& work) {
  for (const Dependency& dependency : work) call.host.wait_for(call.name, dependency);
  return hipSuccess;
}

// A query that succeeds orders the work before what follows, as synchronising does.
hipError_t query(const Call& call, const std::vector<Dependency>& work) {
  if (std::ranges::all_of(work, [&](const Dependency& one) { return is_done(call, one); })) {
    return synchronize(call, work);
  }
  return hipErrorNotReady;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipStreamCreate(hipStream_t* stream) {
  return create_stream(__func__, stream, hipStreamDefault, 0);
}

FENCELINE_EXPORT hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return create_stream(__func__, stream, flags, 0);
}

FENCELINE_EXPORT hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags,
                                                        int priority) {
  return create_stream(__func__, stream, flags, priority);
}

FENCELINE_EXPORT hipError_t hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  if (lowest) *lowest = kLowestPriority;
  if (highest) *highest = kHighestPriority;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamGetFlags(hipStream_t handle, unsigned* flags) {
  Call call(__func__, Call::Kind::kQuery);
  const Stream* stream = call.stream(handle);
  return stream ? call.give(flags, stream->stream_kind == StreamKind::kNonBlocking) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamGetPriority(hipStream_t handle, int* priority) {
  Call call(__func__, Call::Kind::kQuery);
  const Stream* stream = call.stream(handle);
  return stream ? call.give(priority, stream->priority) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamDestroy(hipStream_t handle) {
  Call call(__func__);
  if (!handle) return call.fail(hipErrorInvalidHandle, "the null stream cannot be destroyed");
  Stream* stream = call.stream(handle);
  if (!stream) return call.error;
  stream->close();
  call.runtime.streams.remove(handle);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamSynchronize(hipStream_t handle) {
  Call call(__func__);
  const Stream* stream = call.stream(handle);
  return stream ? synchronize(call, work_of(call, *stream)) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamQuery(hipStream_t handle) {
  Call call(__func__);
  const Stream* stream = call.stream(handle);
  return stream ? query(call, work_of(call, *stream)) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamWaitEvent(hipStream_t stream_handle, hipEvent_t event_handle,
                                               unsigned flags) {
  Call call(__func__);
  if (flags != 0) return call.fail(hipErrorInvalidValue, "the flags must be 0");
  Stream* stream = call.stream(stream_handle);
  const Event* event = stream ? call.event(event_handle) : nullptr;
  if (event) stream->enqueue(Marker{}, call.site, work_of(call, *event));
  return call.error;
}

FENCELINE_EXPORT hipError_t hipEventCreate(hipEvent_t* event) {
  return create_event(__func__, event, hipEventDefault);
}

FENCELINE_EXPORT hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return create_event(__func__, event, flags);
}

FENCELINE_EXPORT hipError_t hipEventDestroy(hipEvent_t handle) {
  Call call(__func__);
  if (call.event(handle)) call.runtime.events.remove(handle);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipEventRecord(hipEvent_t event_handle, hipStream_t stream_handle) {
  Call call(__func__);
  Stream* stream = call.stream(stream_handle);
  Event* event = stream ? call.event(event_handle) : nullptr;
  if (!event) return call.error;
  if (event->device != stream->device) {
    return call.fail(hipErrorInvalidHandle, "the event was created for another GPU");
  }
  event->recorded = stream->enqueue(Marker{}, call.site);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipEventSynchronize(hipEvent_t handle) {
  Call call(__func__);
  const Event* event = call.event(handle);
  return event ? synchronize(call, work_of(call, *event)) : call.error;
}

FENCELINE_EXPORT hipError_t hipEventQuery(hipEvent_t handle) {
  Call call(__func__);
  const Event* event = call.event(handle);
  return event ? query(call, work_of(call, *event)) : call.error;
}

FENCELINE_EXPORT hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t from_handle,
                                                hipEvent_t to_handle) {
  Call call(__func__);
  const Event* from = call.event(from_handle);
  const Event* to = from ? call.event(to_handle) : nullptr;
  if (!to) return call.error;
  if (!from->recorded || !to->recorded ||
      ((from->flags | to->flags) & hipEventDisableTiming) != 0) {
    return call.fail(hipErrorInvalidHandle, "an event is not recorded, or has timing disabled");
  }
  if (!is_done(call, from->dependency()) || !is_done(call, to->dependency())) {
    return hipErrorNotReady;
  }
  const auto elapsed = static_cast<int64_t>(to->recorded->time - from->recorded->time);
  return call.give(milliseconds, static_cast<double>(elapsed) / 1e6);
}
