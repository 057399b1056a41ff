// Recording the work that is sent to streams as a graph.
#include <fmt/core.h>

#include "sim/runtime/hip/graph_memory.h"

using namespace fenceline;
using hip::Call;
using hip::Capture;

std::shared_ptr<Capture> Call::capture_of(const Stream& stream) const {
  const auto found = std::ranges::find_if(
      runtime.captures, [&](const auto& one) { return one->frontiers.contains(&stream); });
  return found == runtime.captures.end() ? nullptr : *found;
}

hip::Recorded Call::submit(Stream& stream, NodeWork work) {
  if (failed()) return {error};
  const auto capture = capture_of(stream);
  if (!capture) {
    stream.enqueue(std::move(work.work), site, {}, {capture_missed_by(stream), true});
    return {};
  }
  if (capture->invalidated) return decline(hipErrorStreamCaptureInvalidated);
  note_graph_memory(*this, work);
  std::vector<NodeId>& frontier = capture->frontiers[&stream];
  frontier = {add_node(*this, capture->graph,
                       {std::move(work), stream.device, site, frontier, capture->id})};
  return {};
}

void Call::report_if_capturing(const Stream& stream) const {
  if (!capture_of(stream)) return;
  machine.observer().on_diagnostic(
      {.kind = Diagnostic::Kind::kApiMisuse,
       .what = fmt::format(
           "AMD's runtime does not capture {}: it runs at once, and is missing from the graph",
           name),
       .where = host.where(),
       .cause = "not-captured"});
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
  if (thread.capture_mode == hipStreamCaptureModeRelaxed) return !failed();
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
  }
  return !failed();
}

bool Call::has_no_captures(hipError_t code, std::string_view why) {
  for (const auto& capture : runtime.captures) invalidate(*capture, code, why);
  return !failed();
}

bool Call::is_supported_in_captures() {
  const auto forbids = [&](const auto& capture) {
    return capture->mode == hipStreamCaptureModeGlobal ||
           (capture->mode == hipStreamCaptureModeThreadLocal && capture->thread == host.id);
  };
  return require(is_before(7) || std::ranges::none_of(runtime.captures, forbids),
                 "a stream is capturing", hipErrorStreamCaptureUnsupported);
}

namespace {

bool is_capture_mode(hipStreamCaptureMode mode) {
  return std::bit_cast<uint32_t>(mode) <= hipStreamCaptureModeRelaxed;
}

// Nodes that the program has added by hand need no join.
bool has_unjoined_stream(const Capture& capture) {
  std::vector<hip::NodeId> ends = capture.frontiers.at(capture.origin);
  ends.insert(ends.end(), capture.dropped.begin(), capture.dropped.end());
  for (const auto& [id, node] : capture.graph->nodes) {
    if (node.capture != capture.id) ends.push_back(id);
  }
  return capture.graph->leading_to(ends).size() < capture.graph->nodes.size();
}

hipError_t begin_capture(Call& call, hipStream_t handle, hipStreamCaptureMode mode,
                         const std::shared_ptr<hip::Graph>& graph,
                         const std::vector<hip::NodeId>& after) {
  const Stream* stream = call.stream(handle);
  if (!stream) return call.error;
  call.require(stream->stream_kind != StreamKind::kNull, "the null stream cannot be captured",
               hipErrorStreamCaptureUnsupported);
  call.require(is_capture_mode(mode), "the mode is unknown");
  if (!call.require(!call.capture_of(*stream), "the stream is capturing already",
                    hipErrorIllegalState))
    return call.error;
  call.runtime.captures.push_back(
      std::make_shared<Capture>(Capture{graph,
                                        CaptureId{++call.runtime.captures_begun},
                                        stream,
                                        mode,
                                        call.host.id,
                                        false,
                                        {{stream, after}}}));
  return hipSuccess;
}

// Null unless the stream is capturing.
std::shared_ptr<Capture> describe_capture(Call& call, hipStream_t handle,
                                          hipStreamCaptureStatus* status, unsigned long long* id) {
  const Stream* stream = call.require_given({status}) ? call.stream(handle) : nullptr;
  if (!stream) return nullptr;
  if (stream->stream_kind == StreamKind::kNull && hip::captures_blocking_stream(call)) {
    call.fail(hipErrorStreamCaptureImplicit, "a blocking stream is capturing");
    return nullptr;
  }
  const auto capture = call.capture_of(*stream);
  const bool is_active = capture && !capture->invalidated;
  call.give(status, is_active ? hipStreamCaptureStatusActive
                    : capture ? hipStreamCaptureStatusInvalidated
                              : hipStreamCaptureStatusNone);
  if (is_active) call.give_if_wanted(id, raw(capture->id));
  return is_active ? capture : nullptr;
}

}  // namespace

bool hip::captures_blocking_stream(const Call& call) {
  return std::ranges::any_of(call.runtime.captures, [](const auto& capture) {
    return capture->origin->stream_kind == StreamKind::kBlocking;
  });
}

void hip::extend_frontier(std::vector<NodeId>& frontier, const std::vector<NodeId>& more) {
  for (const NodeId id : more) {
    if (std::ranges::count(frontier, id) == 0) frontier.push_back(id);
  }
}

FENCELINE_EXPORT hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  Call call(__func__);
  return begin_capture(call, stream, mode, std::make_shared<hip::Graph>(), {});
}

FENCELINE_EXPORT hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t handle,
                                                         const hipGraphNode_t* after,
                                                         const hipGraphEdgeData* edges,
                                                         size_t count, hipStreamCaptureMode mode) {
  Call call(__func__);
  call.require(!edges, "edges cannot have data", hipErrorNotSupported);
  call.require(!after == (count == 0), "only one of the list and its length is given");
  const auto graph = hip::graph_of(call, handle);
  return graph ? begin_capture(call, stream, mode, graph, hip::nodes_in(call, *graph, after, count))
               : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
  Call call(__func__);
  const Stream* stream = call.stream(handle);
  const auto capture = stream ? call.capture_of(*stream) : nullptr;
  if (!call.require(capture != nullptr, "the stream is not capturing", hipErrorIllegalState))
    return call.error;
  call.require(capture->origin == stream, "the capture began in another stream",
               hipErrorStreamCaptureUnmatched);
  call.require(capture->mode == hipStreamCaptureModeRelaxed || capture->thread == call.host.id,
               "the capture began in another thread", hipErrorStreamCaptureWrongThread);
  // A capture into a graph of the program's needs no place for the result.
  if (!call.require(graph || capture->graph->handle, "the result pointer is null"))
    return call.error;
  std::erase(call.runtime.captures, capture);
  call.require(!capture->invalidated, "an earlier call has spoilt the capture",
               hipErrorStreamCaptureInvalidated);
  call.require(!has_unjoined_stream(*capture),
               "this stream has not waited for the last work of a stream that joined the capture",
               hipErrorStreamCaptureUnjoined);
  call.give_if_wanted(graph, call.failed() ? nullptr : hip::handle_of(call, capture->graph));
  return call.error;
}

FENCELINE_EXPORT hipError_t hipStreamIsCapturing(hipStream_t stream,
                                                 hipStreamCaptureStatus* status) {
  Call call(__func__, hip::kQuery);
  describe_capture(call, stream, status, nullptr);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipStreamGetCaptureInfo(hipStream_t stream,
                                                    hipStreamCaptureStatus* status,
                                                    unsigned long long* id) {
  Call call(__func__, hip::kQuery);
  describe_capture(call, stream, status, id);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream,
                                                       hipStreamCaptureStatus* status,
                                                       unsigned long long* id, hipGraph_t* graph,
                                                       const hipGraphNode_t** nodes,
                                                       size_t* count) {
  Call call(__func__, hip::kQuery);
  const auto capture = describe_capture(call, stream, status, id);
  if (!capture) return call.error;
  const std::vector<hip::NodeId>& frontier = capture->frontiers[call.stream(stream)];
  if (graph) call.give(graph, hip::handle_of(call, capture->graph));
  call.give_if_wanted(nodes, reinterpret_cast<const hipGraphNode_t*>(frontier.data()));
  call.give_if_wanted(count, frontier.size());
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamUpdateCaptureDependencies(hipStream_t handle,
                                                               hipGraphNode_t* nodes, size_t count,
                                                               unsigned flags) {
  Call call(__func__, hip::kQuery);
  const Stream* stream = call.stream(handle);
  const auto capture = stream ? call.capture_of(*stream) : nullptr;
  if (!call.require(capture != nullptr, "the stream is not capturing", hipErrorIllegalState))
    return call.error;
  call.require(!capture->invalidated, "an earlier call has spoilt the capture",
               hipErrorStreamCaptureInvalidated);
  call.require(flags <= hipStreamSetCaptureDependencies, "the flags are unknown");
  const std::vector<hip::NodeId> given = hip::nodes_in(call, *capture->graph, nodes, count);
  if (call.failed()) return call.error;
  std::vector<hip::NodeId>& frontier = capture->frontiers[stream];
  if (flags == hipStreamSetCaptureDependencies)
    hip::extend_frontier(capture->dropped, std::exchange(frontier, {}));
  hip::extend_frontier(frontier, given);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  Call call(__func__, hip::kQuery);
  if (call.require(mode && is_capture_mode(*mode), "the mode is null or unknown"))
    std::swap(*mode, call.thread.capture_mode);
  return call.error;
}
