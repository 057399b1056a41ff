// Events, and the streams that record them and wait for them.
#include "sim/runtime/hip/nodes.h"
#include "sim/runtime/hip/waits.h"

using namespace fenceline;
using hip::Call;
using hip::Event;

namespace {

constexpr unsigned kEventScopeFlags =
    hipEventReleaseToSystem | hipEventReleaseToDevice | hipEventDisableSystemFence;
constexpr unsigned kEventOtherFlags =
    hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;

hipError_t create_event(std::string_view name, hipEvent_t* handle, unsigned flags) {
  Call call(name);
  call.require((flags & ~(kEventScopeFlags | kEventOtherFlags)) == 0 &&
                   std::popcount(flags & kEventScopeFlags) <= 1,
               "the flags are unknown or exclude each other");
  call.require((flags & hipEventInterprocess) == 0 || (flags & hipEventDisableTiming) != 0,
               "hipEventInterprocess needs hipEventDisableTiming");
  return call.give(
      handle, call.runtime.events.add(std::make_shared<Event>(Event{call.host.device, flags})));
}

std::vector<Dependency> work_of(const Call& call, const Event& event) {
  call.machine.strategy().touch(
      {Resource::Kind::kStreams, raw(event.device), Resource::Use::kShared});
  return event.recorded ? std::vector{event.dependency()} : std::vector<Dependency>{};
}

// Captured work has not been started, so the host cannot ask about it.
const Event* started_event(Call& call, hipEvent_t handle, bool waits) {
  const Event* event = call.event(handle);
  if (!event || !event->stream || event->stream->stream_kind == StreamKind::kNull) return event;
  if (const auto capture =
          call.is_before(7) ? call.capture_of(*event->stream) : event->capture.lock())
    call.invalidate(*capture, hipErrorCapturedEvent, "its work is being captured");
  if (waits || !call.is_before(7)) call.is_safe_to_interrupt_captures();
  return call.failed() ? nullptr : event;
}

hipError_t join_capture(Call& call, const Stream& stream, const Event& event) {
  const auto capture = event.capture.lock();
  const auto own = call.capture_of(stream);
  call.require(!own || own == capture, "the stream and the event are in different captures",
               hipErrorStreamCaptureMerge);
  if (!call.require(stream.stream_kind != StreamKind::kNull,
                    "the null stream cannot join a capture",
                    call.is_before(7) ? hipErrorInvalidHandle : hipErrorStreamCaptureImplicit))
    return call.error;
  std::vector<hip::NodeId> frontier = event.frontier;
  std::erase_if(frontier, [&](hip::NodeId id) { return !capture->graph->nodes.contains(id); });
  hip::extend_frontier(capture->frontiers[&stream], frontier);
  return hipSuccess;
}

hipError_t record_event(std::string_view name, hipEvent_t event_handle, hipStream_t stream_handle,
                        unsigned flags) {
  Call call(name);
  call.require(flags <= hipEventRecordExternal, "the flags are unknown");
  Event* event = call.event(event_handle);
  Stream* stream = call.stream(stream_handle);
  if (call.failed()) return call.error;
  const auto capture = call.capture_of(*stream);
  // Whoever opens an IPC handle has the event on their own GPU.
  if ((event->flags & hipEventInterprocess) != 0) event->device = stream->device;
  if (!call.require(capture || event->device == stream->device,
                    "the event was created for another GPU", hipErrorInvalidHandle))
    return call.error;
  if (capture && flags == hipEventRecordExternal)
    return call.submit(*stream, hip::event_work(call, hipGraphNodeTypeEventRecord, event_handle));
  event->stream = stream;
  event->capture = capture;
  if (capture) {
    event->frontier = capture->frontiers[stream];
  } else {
    event->recorded = stream->enqueue(Marker{}, call.site);
  }
  return hipSuccess;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipEventCreate(hipEvent_t* event) {
  return create_event(__func__, event, hipEventDefault);
}

FENCELINE_EXPORT hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return create_event(__func__, event, flags);
}

FENCELINE_EXPORT hipError_t hipEventDestroy(hipEvent_t handle) {
  Call call(__func__);
  if (call.find(call.runtime.events, handle, "the event",
                handle ? hipErrorContextIsDestroyed : hipErrorInvalidHandle))
    call.runtime.events.remove(handle);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return record_event(__func__, event, stream, hipEventRecordDefault);
}

FENCELINE_EXPORT hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream,
                                                    unsigned flags) {
  return record_event(__func__, event, stream, flags);
}

FENCELINE_EXPORT hipError_t hipStreamWaitEvent(hipStream_t stream_handle, hipEvent_t event_handle,
                                               unsigned flags) {
  Call call(__func__);
  call.require(flags <= (call.is_before(6, 4) ? hipEventWaitDefault : hipEventWaitExternal),
               "the flags are unknown");
  const Event* event = call.event(event_handle);
  Stream* stream = call.stream(
      stream_handle, call.is_before(7) ? hipErrorInvalidHandle : hipErrorContextIsDestroyed);
  if (call.failed()) return call.error;
  if (flags == hipEventWaitExternal) {
    call.require(call.capture_of(*stream) != nullptr,
                 "hipEventWaitExternal needs a stream that is capturing", hipErrorInvalidHandle);
    return call.submit(*stream, hip::event_work(call, hipGraphNodeTypeWaitEvent, event_handle));
  }
  if (!event->capture.expired()) return join_capture(call, *stream, *event);
  if (event->stream && call.capture_of(*event->stream))
    return call.fail(hipErrorStreamCaptureIsolation,
                     "the event was recorded before its stream began to capture");
  // As in AMD's runtime, a wait for an event from outside a capture is no part of the graph.
  stream->enqueue(Marker{}, call.site, work_of(call, *event));
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipEventSynchronize(hipEvent_t handle) {
  Call call(__func__);
  const Event* event = started_event(call, handle, true);
  return event ? hip::synchronize(call, work_of(call, *event)) : call.error;
}

FENCELINE_EXPORT hipError_t hipEventQuery(hipEvent_t handle) {
  Call call(__func__);
  const Event* event = started_event(call, handle, false);
  return event ? hip::query(call, work_of(call, *event)) : call.error;
}

FENCELINE_EXPORT hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t from_handle,
                                                hipEvent_t to_handle) {
  Call call(__func__);
  call.require_given({milliseconds});
  const Event* from = call.event(from_handle);
  const Event* to = call.event(to_handle);
  if (call.failed()) return call.error;
  call.require(from->device == to->device, "the events are of different GPUs",
               hipErrorInvalidHandle);
  if (!call.require(from->recorded && to->recorded &&
                        ((from->flags | to->flags) & hipEventDisableTiming) == 0,
                    "an event is not recorded, or has timing disabled", hipErrorInvalidHandle))
    return call.error;
  const std::vector both{from->dependency(), to->dependency()};
  if (const hipError_t state = hip::query(call, both); state != hipSuccess) return state;
  return call.give(
      milliseconds,
      static_cast<double>(static_cast<int64_t>(both[1].on->time - both[0].on->time)) / 1e6);
}
