// Graphs for HIP-CPU, which has none: the launches, copies and fills of one stream, in a chain.
#pragma once

#include <functional>
#include <map>
#include <vector>

enum hipStreamCaptureMode { hipStreamCaptureModeThreadLocal };
enum hipStreamCaptureStatus { hipStreamCaptureStatusNone, hipStreamCaptureStatusActive };

namespace fenceline::hip_cpu {

using Work = std::function<void(hipStream_t)>;
using Graph = std::vector<Work>;

inline thread_local std::map<hipStream_t, Graph> captures;

inline bool is_captured(hipStream_t stream) { return captures.contains(stream); }

inline hipError_t enqueue(hipStream_t stream, Work work) {
  if (is_captured(stream)) {
    captures[stream].push_back(std::move(work));
  } else {
    work(stream);
  }
  return hipSuccess;
}

}  // namespace fenceline::hip_cpu

using hipGraph_t = fenceline::hip_cpu::Graph*;
using hipGraphExec_t = const fenceline::hip_cpu::Graph*;

inline hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/) {
  return stream && fenceline::hip_cpu::captures.try_emplace(stream).second ? hipSuccess
                                                                           : hipErrorInvalidValue;
}

inline hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  *status = fenceline::hip_cpu::is_captured(stream) ? hipStreamCaptureStatusActive
                                                    : hipStreamCaptureStatusNone;
  return hipSuccess;
}

inline hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  const auto capture = fenceline::hip_cpu::captures.extract(stream);
  if (!capture) return hipErrorInvalidValue;
  *graph = new fenceline::hip_cpu::Graph(std::move(capture.mapped()));
  return hipSuccess;
}

inline hipError_t hipGraphInstantiate(hipGraphExec_t* copy, hipGraph_t graph, void* /*bad_node*/,
                                      char* /*log*/, size_t /*log_bytes*/) {
  *copy = new fenceline::hip_cpu::Graph(*graph);
  return hipSuccess;
}

inline hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream) {
  for (const auto& work : *graph) (void)fenceline::hip_cpu::enqueue(stream, work);
  return hipSuccess;
}

inline hipError_t hipGraphExecDestroy(hipGraphExec_t graph) {
  delete graph;
  return hipSuccess;
}

inline hipError_t hipGraphDestroy(hipGraph_t graph) { return hipGraphExecDestroy(graph); }
