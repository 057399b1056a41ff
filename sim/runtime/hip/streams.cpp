// Streams and events.
#include "sim/runtime/hip/call.h"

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
  Stream& stream = call.context().add_stream(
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
  return call.give(
      handle, call.runtime.events.add(std::make_shared<Event>(Event{call.host.device, flags})));
}

// Captured work has not been started, so the host cannot ask about it.
bool is_outside_capture(Call& call, const std::shared_ptr<hip::Capture>& capture, hipError_t code) {
  if (!capture) return true;
  call.invalidate(*capture, code, "its work is being captured");
  return false;
}

const Stream* started_stream(Call& call, hipStream_t handle) {
  const Stream* stream = call.stream(handle);
  return stream && is_outside_capture(call, call.capture_of(*stream),
                                      hipErrorStreamCaptureUnsupported)
             ? stream
             : nullptr;
}

const Event* started_event(Call& call, hipEvent_t handle) {
  const Event* event = call.event(handle);
  return event && is_outside_capture(call, event->capture.lock(), hipErrorCapturedEvent) ? event
                                                                                         : nullptr;
}

hipError_t join_capture(Call& call, const Stream& stream, const Event& event) {
  const auto capture = event.capture.lock();
  const auto own = call.capture_of(stream);
  if (own && own != capture)
    return call.fail(hipErrorStreamCaptureMerge,
                     "the stream and the event are in different captures");
  if (stream.stream_kind == StreamKind::kNull)
    return call.fail(hipErrorStreamCaptureImplicit, "the null stream cannot join a capture");
  capture->frontiers[&stream].insert(event.frontier.begin(), event.frontier.end());
  return hipSuccess;
}

// The null stream stands for its GPU's blocking streams too.
std::vector<Dependency> work_of(const Call& call, const Stream& stream) {
  call.machine.strategy().touch(
      {Resource::Kind::kStreams, raw(stream.device), Resource::Use::kShared});
  std::vector<Dependency> work;
  if (stream.last()) work.push_back({stream.last()});
  if (stream.stream_kind == StreamKind::kNull) stream.add_null_stream_dependencies(work);
  return work;
}

std::vector<Dependency> work_of(const Call& call, const Event& event) {
  call.machine.strategy().touch(
      {Resource::Kind::kStreams, raw(event.device), Resource::Use::kShared});
  return event.recorded ? std::vector{event.dependency()} : std::vector<Dependency>{};
}

bool is_done(const Call& call, const Dependency& dependency) {
  call.machine.strategy().touch({Resource::Kind::kProgress, raw(dependency.on->device)});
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
  const Call call(__func__, hip::kQuery);
  call.give_if_wanted(lowest, kLowestPriority);
  call.give_if_wanted(highest, kHighestPriority);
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

FENCELINE_EXPORT hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t* device) {
  Call call(__func__, Call::Kind::kQuery);
  const Stream* stream = call.stream(handle);
  return stream ? call.give(device, raw(stream->device)) : call.error;
}

FENCELINE_EXPORT int hipGetStreamDeviceId(hipStream_t stream) {
  hipDevice_t device = -1;
  return hipStreamGetDevice(stream, &device) == hipSuccess ? device : -1;
}

FENCELINE_EXPORT hipError_t hipStreamDestroy(hipStream_t handle) {
  Call call(__func__);
  Stream* stream = call.stream(handle);
  if (!stream) return call.error;
  if (!call.runtime.streams.find(handle))
    return call.fail(hipErrorInvalidHandle, "the null stream cannot be destroyed");
  stream->close();
  call.runtime.streams.remove(handle);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamSynchronize(hipStream_t handle) {
  Call call(__func__);
  const Stream* stream = started_stream(call, handle);
  if (!stream) return call.error;
  const hipError_t result = synchronize(call, work_of(call, *stream));
  if (!handle) call.host.note_drained();
  return result;
}

FENCELINE_EXPORT hipError_t hipStreamQuery(hipStream_t handle) {
  Call call(__func__);
  const Stream* stream = started_stream(call, handle);
  return stream ? query(call, work_of(call, *stream)) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamWaitEvent(hipStream_t stream_handle, hipEvent_t event_handle,
                                               unsigned flags) {
  Call call(__func__);
  if (flags != 0) return call.fail(hipErrorInvalidValue, "the flags must be 0");
  Stream* stream = call.stream(stream_handle);
  const Event* event = stream ? call.event(event_handle) : nullptr;
  if (event && !event->capture.expired()) return join_capture(call, *stream, *event);
  // As in AMD's runtime, a wait for an event from outside a capture is no part of the graph.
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
  // Whoever opens an IPC handle has the event on their own GPU.
  if ((event->flags & hipEventInterprocess) != 0) event->device = stream->device;
  if (event->device != stream->device) {
    return call.fail(hipErrorInvalidHandle, "the event was created for another GPU");
  }
  const auto capture = call.capture_of(*stream);
  event->capture = capture;
  if (capture) event->frontier = capture->frontiers[stream];
  event->recorded = capture ? nullptr : stream->enqueue(Marker{}, call.site);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream,
                                                    unsigned flags) {
  if (flags != 0) Call(__func__, hip::kQuery).refuse("with flags");
  return hipEventRecord(event, stream);
}

FENCELINE_EXPORT hipError_t hipEventSynchronize(hipEvent_t handle) {
  Call call(__func__);
  const Event* event = started_event(call, handle);
  return event ? synchronize(call, work_of(call, *event)) : call.error;
}

FENCELINE_EXPORT hipError_t hipEventQuery(hipEvent_t handle) {
  Call call(__func__);
  const Event* event = started_event(call, handle);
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
