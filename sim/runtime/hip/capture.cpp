// Recording the work that is sent to streams as a graph.
#include "sim/runtime/hip/call.h"

using namespace fenceline;
using hip::Call;
using hip::Capture;

std::shared_ptr<Capture> Call::capture_of(const Stream& stream) const {
  const auto found = std::ranges::find_if(
      runtime.captures, [&](const auto& one) { return one->frontiers.contains(&stream); });
  return found == runtime.captures.end() ? nullptr : *found;
}

hip::Recorded Call::capture(Capture& capture, const Stream& stream, Node node) {
  if (capture.invalidated) return decline(hipErrorStreamCaptureInvalidated);
  node.device = stream.device;
  node.site = site;
  node.capture = capture.id;
  node.after = std::exchange(capture.frontiers[&stream], {capture.graph->next_index()});
  capture.graph->nodes.push_back(std::move(node));
  return {};
}

hip::Recorded Call::invalidate(Capture& capture, hipError_t code, std::string_view why) {
  capture.invalidated = true;
  return fail(code, why);
}

// A library that sets itself up in the middle of a capture says so by the relaxed mode.
CaptureId Call::capture_missed_by(const Stream& stream) const {
  if (thread.capture_mode == hipStreamCaptureModeRelaxed) return kNoCapture;
  const Capture* missed = nullptr;
  for (const auto& capture : runtime.captures) {
    const bool allowed =
        capture->mode == hipStreamCaptureModeRelaxed && stream.stream_kind != StreamKind::kNull;
    if (capture->thread == host.id && !allowed &&
        (!missed || capture->origin->device == stream.device))
      missed = capture.get();
  }
  return missed ? missed->id : kNoCapture;
}

bool Call::is_safe_to_interrupt_captures() {
  if (thread.capture_mode == hipStreamCaptureModeRelaxed) return true;
  for (const auto& capture : runtime.captures) {
    const bool own = capture->thread == host.id;
    if (own ? capture->mode == hipStreamCaptureModeRelaxed
            : capture->mode != hipStreamCaptureModeGlobal ||
                  thread.capture_mode != hipStreamCaptureModeGlobal)
      continue;
    invalidate(*capture, hipErrorStreamCaptureUnsupported,
               own ? "this thread is capturing a stream"
                   : "another thread is capturing in global mode; ranks that are threads need "
                     "hipStreamCaptureModeThreadLocal");
    return false;
  }
  return true;
}

namespace {

bool has_unjoined_stream(const Capture& capture) {
  return capture.graph->leading_to(capture.frontiers.at(capture.origin)).size() <
         capture.graph->nodes.size();
}

hipError_t describe_capture(std::string_view name, hipStream_t handle,
                            hipStreamCaptureStatus* status, unsigned long long* id) {
  Call call(name, hip::kQuery);
  const Stream* stream = call.stream(handle);
  if (!stream) return call.error;
  const auto capture = call.capture_of(*stream);
  if (!capture) return call.give(status, hipStreamCaptureStatusNone);
  call.give_if_wanted(id, raw(capture->id));
  return call.give(status, capture->invalidated ? hipStreamCaptureStatusInvalidated
                                                : hipStreamCaptureStatusActive);
}

}  // namespace

FENCELINE_EXPORT hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode) {
  Call call(__func__);
  const Stream* stream = call.stream(handle);
  if (!stream) return call.error;
  if (stream->stream_kind == StreamKind::kNull)
    return call.fail(hipErrorStreamCaptureUnsupported, "the null stream cannot be captured");
  if (call.capture_of(*stream))
    return call.fail(hipErrorIllegalState, "the stream is capturing already");
  call.runtime.captures.push_back(
      std::make_shared<Capture>(Capture{.id = CaptureId{++call.runtime.captures_begun},
                                        .origin = stream,
                                        .mode = mode,
                                        .thread = call.host.id,
                                        .frontiers = {{stream, {}}}}));
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
  Call call(__func__);
  const Stream* stream = call.stream(handle);
  if (!stream || call.give(graph, nullptr) != hipSuccess) return call.error;
  const auto capture = call.capture_of(*stream);
  if (!capture) return call.fail(hipErrorIllegalState, "the stream is not capturing");
  if (capture->origin != stream)
    return call.fail(hipErrorStreamCaptureUnmatched, "the capture began in another stream");
  if (capture->mode != hipStreamCaptureModeRelaxed && capture->thread != call.host.id)
    return call.fail(hipErrorStreamCaptureWrongThread, "the capture began in another thread");
  std::erase(call.runtime.captures, capture);
  if (capture->invalidated)
    return call.fail(hipErrorStreamCaptureInvalidated, "an earlier call has spoilt the capture");
  if (has_unjoined_stream(*capture))
    return call.fail(
        hipErrorStreamCaptureUnjoined,
        "this stream has not waited for the last work of a stream that joined the capture");
  *graph = call.runtime.graphs.add(capture->graph);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamIsCapturing(hipStream_t stream,
                                                 hipStreamCaptureStatus* status) {
  return describe_capture(__func__, stream, status, nullptr);
}

FENCELINE_EXPORT hipError_t hipStreamGetCaptureInfo(hipStream_t stream,
                                                    hipStreamCaptureStatus* status,
                                                    unsigned long long* id) {
  return describe_capture(__func__, stream, status, id);
}

FENCELINE_EXPORT hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream,
                                                       hipStreamCaptureStatus* status,
                                                       unsigned long long* id, hipGraph_t* graph,
                                                       const hipGraphNode_t** nodes,
                                                       size_t* count) {
  if (graph || nodes || count)
    Call(__func__, hip::kQuery).refuse("when it asks for the unfinished graph");
  return describe_capture(__func__, stream, status, id);
}

FENCELINE_EXPORT hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  Call call(__func__, hip::kQuery);
  if (!mode) return call.fail(hipErrorInvalidValue, "the mode is null");
  std::swap(*mode, call.thread.capture_mode);
  return hipSuccess;
}
