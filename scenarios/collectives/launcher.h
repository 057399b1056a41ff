// Enqueues one piece of work again and again, directly or as a server would, from a graph.
#pragma once

#include <fenceline/device/world.h>

namespace fenceline::scenario {

enum class Launching { kDirect, kGraph, kMixed };

class Launcher {
 public:
  // Collective. `work` enqueues into that stream.
  Launcher(device::World& world, hipStream_t stream, Launching launching,
           std::function<void()> work)
      : stream_(stream), launching_(launching), work_(std::move(work)) {
    if (launching == Launching::kDirect) return;
    hipGraph_t graph = nullptr;
    // In AMD's runtime, a thread that waits for its GPU ends the captures of all others.
    world.agree("captures a graph");
    device::check(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
    work_();
    device::check(hipStreamEndCapture(stream, &graph));
    device::check(hipGraphInstantiate(&graph_, graph, nullptr, nullptr, 0));
    device::check(hipGraphDestroy(graph));
    // That may wait for the GPU, where another rank's kernel must not yet be waiting for this one.
    world.agree("has made a graph");
  }
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher() {
    if (graph_) (void)hipGraphExecDestroy(graph_);
  }

  void enqueue() {
    const bool is_second = calls_++ % 2 == 1;
    if (!graph_ || (launching_ == Launching::kMixed && is_second)) return work_();
    device::check(hipGraphLaunch(graph_, stream_));
  }

 private:
  hipStream_t stream_;
  Launching launching_;
  std::function<void()> work_;
  hipGraphExec_t graph_ = nullptr;
  int calls_ = 0;
};

}  // namespace fenceline::scenario
