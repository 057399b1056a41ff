// Runs the probes between two GPUs.
#pragma once

#include <fenceline/device/error.h>

#include <array>
#include <string_view>
#include <vector>

#include "probes.h"

namespace litmus {

struct Probe {
  using Kernel = void (*)(Pairs);
  enum class Launches : uint8_t { kOne, kEachRound, kEachRoundInOneGraph };

  std::string_view name;
  unsigned memory;  // As hipExtMallocWithFlags takes it.
  int owner;        // Of the data. GPU 0 reads, and GPU 1 writes.
  Kernel writer;
  Kernel reader;
  int words = kProbeThreads;  // Of each pair's data; with 0, a line for each round.
  Launches launches = Launches::kOne;
  bool is_question = false;         // The judge takes the worse answer, so neither refutes it.
  bool has_cached_control = false;  // Which differs in nothing but its memory.
};

constexpr unsigned kCoarse = hipDeviceMallocDefault;
constexpr unsigned kFine = hipDeviceMallocFinegrained;
constexpr unsigned kUncached = 3;  // Older headers have no hipDeviceMallocUncached.

inline const std::array kProbes{
    Probe{"ACK/uncached", kUncached, 0, write_and_wait<true>, read_each_round<__ATOMIC_ACQUIRE>},
    Probe{"ACK/probed", kFine, 0, write_and_wait<false>, read_each_round<__ATOMIC_ACQUIRE>},
    Probe{"FLUSH", kFine, 0, write_and_release, read_each_round<__ATOMIC_ACQUIRE>},
    Probe{"BOUNDARY/stream", kCoarse, 1, signal_alone, read_each_round<__ATOMIC_RELAXED>,
          kProbeThreads, Probe::Launches::kEachRound},
    Probe{"BOUNDARY/graph", kCoarse, 1, signal_alone, read_each_round<__ATOMIC_RELAXED>,
          kProbeThreads, Probe::Launches::kEachRoundInOneGraph},
    Probe{"COLD/own", kFine, 0, walk_lines<true>, walk_lines<false>, 0},
    Probe{"COLD/peer", kFine, 1, walk_lines<true>, walk_lines<false>, 0},
    Probe{"WHOLE16", kUncached, 0, write_packets, poll_packets<1>, kProbeThreads * kPacketWords},
    Probe{"WHOLE64", kUncached, 0, write_packets, poll_packets<4>, kProbeThreads * kPacketWords},
    Probe{.name = "agent-updates-are-atomic",
          .memory = kFine,
          .owner = 0,
          .writer = add_at_agent_scope<true>,
          .reader = add_at_agent_scope<false>,
          .is_question = true},
    Probe{.name = "uncached-loads-miss-l1",
          .memory = kUncached,
          .owner = 1,
          .writer = write_and_wait<false>,
          .reader = read_each_round<__ATOMIC_RELAXED>,
          .is_question = true,
          .has_cached_control = true},
};

// One run of a probe, on memory of its own.
class Trial {
 public:
  Trial(const Probe& probe, int pairs, int rounds, bool is_control)
      : probe_(probe), workgroups_(pairs) {
    for (const int gpu : {0, 1}) {
      check(hipSetDevice(gpu));
      const hipError_t access = hipDeviceEnablePeerAccess(1 - gpu, 0);
      if (access != hipErrorPeerAccessAlreadyEnabled) check(access);
      (void)hipGetLastError();
      check(hipStreamCreate(&streams_[gpu]));
    }
    const int words = probe.words != 0 ? probe.words : rounds * kLineWords;
    const bool is_cached = is_control && probe.has_cached_control;
    pairs_ = {.data = zeros(probe.owner, is_cached ? kFine : probe.memory, words),
              .ready = zeros(0, kUncached, kLineWords),
              .taken = zeros(1, kUncached, kLineWords),
              .wrong = zeros(0, kFine, 1),
              .data_words = words,
              .last = rounds,
              .is_control = is_control && !is_cached};
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() {
    for (void* memory : allocations_) (void)hipFree(memory);
    for (hipStream_t stream : streams_) (void)hipStreamDestroy(stream);
  }

  int count_wrong_values() {
    launch(0, {probe_.reader});
    if (probe_.launches == Probe::Launches::kOne) launch(1, {probe_.writer});
    if (probe_.launches != Probe::Launches::kOne) launch(1, {write_alone, probe_.writer});
    for (hipStream_t stream : streams_) check(hipStreamSynchronize(stream));
    for (hipGraphExec_t graph : graphs_) check(hipGraphExecDestroy(graph));
    int wrong = 0;
    check(hipMemcpy(&wrong, pairs_.wrong, sizeof wrong, hipMemcpyDeviceToHost));
    return wrong;
  }

 private:
  static void check(hipError_t result) { fenceline::device::check(result); }

  int* zeros(int gpu, unsigned kind, int words_of_pair) {
    const size_t bytes = sizeof(int) * workgroups_ * words_of_pair;
    void*& memory = allocations_.emplace_back();
    check(hipSetDevice(gpu));
    check(hipExtMallocWithFlags(&memory, bytes, kind));
    check(hipMemset(memory, 0, bytes));
    check(hipDeviceSynchronize());
    return static_cast<int*>(memory);
  }

  void launch(int gpu, std::initializer_list<Probe::Kernel> kernels) {
    const bool is_graph = probe_.launches == Probe::Launches::kEachRoundInOneGraph;
    hipStream_t stream = streams_[gpu];
    check(hipSetDevice(gpu));
    if (is_graph) check(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
    for (Pairs one = pairs_; one.first <= pairs_.last; one.first = one.last + 1) {
      if (probe_.launches != Probe::Launches::kOne) one.last = one.first;
      for (const Probe::Kernel kernel : kernels)
        hipLaunchKernelGGL(kernel, workgroups_, kProbeThreads, 0, stream, one);
    }
    check(hipGetLastError());
    if (!is_graph) return;
    hipGraph_t graph = nullptr;
    check(hipStreamEndCapture(stream, &graph));
    check(hipGraphInstantiate(&graphs_.emplace_back(), graph, nullptr, nullptr, 0));
    check(hipGraphDestroy(graph));
    check(hipGraphLaunch(graphs_.back(), stream));
  }

  const Probe& probe_;
  int workgroups_;
  Pairs pairs_;
  std::array<hipStream_t, 2> streams_{};
  std::vector<void*> allocations_;
  std::vector<hipGraphExec_t> graphs_;
};

inline bool has_two_gfx942() {
  int gpus = 0;
  fenceline::device::check(hipGetDeviceCount(&gpus));
  const auto is_gfx942 = [](int gpu) {
    hipDeviceProp_t properties{};
    fenceline::device::check(hipGetDeviceProperties(&properties, gpu));
    return std::string_view(properties.gcnArchName).starts_with("gfx942");
  };
  return gpus >= 2 && is_gfx942(0) && is_gfx942(1);
}

}  // namespace litmus
