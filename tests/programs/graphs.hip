// Stream capture and graphs.
#include <thread>

#include "cases.h"

template <class Record>
hipGraph_t captured(hipStream_t stream, Record record,
                    hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) {
  hipGraph_t graph = nullptr;
  (void)hipStreamBeginCapture(stream, mode);
  record();
  (void)hipStreamEndCapture(stream, &graph);  // <- unjoined_stream
  return graph;
}

hipGraphExec_t instantiated(hipGraph_t graph) {
  hipGraphExec_t executable = nullptr;
  assert(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0) == hipSuccess);
  return executable;
}

void wait_for(hipStream_t waiter, hipStream_t earlier) {
  hipEvent_t event = nullptr;
  (void)hipEventCreate(&event);
  (void)hipEventRecord(event, earlier);
  (void)hipStreamWaitEvent(waiter, event, 0);
}

CASE(replay_repeats_the_work, "clean") {
  int* sum = zeros(2);
  int step = 0;
  int callbacks = 0;
  hipStream_t stream = new_stream();
  hipGraphExec_t graph = instantiated(captured(stream, [&] {
    hipStreamCaptureStatus status{};
    assert(hipStreamIsCapturing(stream, &status) == hipSuccess &&
           status == hipStreamCaptureStatusActive);
    (void)hipMemcpyAsync(sum + 1, &step, sizeof step, hipMemcpyHostToDevice, stream);
    launch(0, 1, 1, [=] __device__ { sum[0] += sum[1]; }, stream);
    (void)hipLaunchHostFunc(stream, [](void* count) { ++*static_cast<int*>(count); }, &callbacks);
  }));
  for (step = 1; step <= 3; ++step) {
    (void)hipGraphLaunch(graph, stream);
    (void)hipStreamSynchronize(stream);
  }
  assert(sum[0] == 6 && callbacks == 3);
}

// The round is an argument, so every replay waits for the value that the first one left.
CASE(round_frozen_at_capture, "race") {
  int* data = zeros();
  int* flags = zeros(2);
  hipStream_t streams[2];
  hipGraphExec_t graphs[2];
  for (int gpu = 0; gpu < 2; ++gpu) {
    (void)hipSetDevice(gpu);
    streams[gpu] = new_stream();
    const auto body = [=, round = 1] __device__ {
      if (gpu == 0) *data = round;  // <- round_frozen_at_capture
      if (gpu == 0) post(flags, round);
      await(flags + 1 - gpu, round);
      if (gpu == 1) assert(*data == round);
      if (gpu == 1) post(flags + 1, round);
    };
    graphs[gpu] =
        instantiated(captured(streams[gpu], [&] { launch(gpu, 1, 1, body, streams[gpu]); }));
  }
  for (int i = 0; i < 4; ++i) (void)hipGraphLaunch(graphs[i % 2], streams[i % 2]);
}

template <bool JoinsFirst, bool JoinsAtAll = true>
void fork_and_join() {
  int* data = zeros();
  hipStream_t trunk = new_stream();
  hipStream_t branch = new_stream();
  hipGraph_t graph = captured(trunk, [&] {
    launch(0, 1, 1, [=] __device__ { *data = 1; }, trunk);
    wait_for(branch, trunk);
    launch(0, 1, 1, [=] __device__ { *data += 1; }, branch);  // <- branches_are_unordered
    if (JoinsFirst) wait_for(trunk, branch);
    launch(0, 1, 1, [=] __device__ { *data *= 5; }, trunk);  // <- branches_are_unordered
    if (JoinsAtAll) wait_for(trunk, branch);
  });
  if (!graph) return;
  hipGraphExec_t executable = instantiated(graph);
  (void)hipGraphLaunch(executable, trunk);
  (void)hipGraphLaunch(executable, trunk);
  (void)hipStreamSynchronize(trunk);
  assert(*data == 10);
}

CASE(joined_branches, "clean") { fork_and_join<true>(); }
CASE(branches_are_unordered, "race") { fork_and_join<false>(); }
CASE(unjoined_stream, "api-misuse") { fork_and_join<false, false>(); }

CASE(buffer_freed_before_replay, "use-after-free") {
  int* data = zeros();
  hipStream_t stream = new_stream();
  const auto body = [=] __device__ { *data = 1; };  // <- buffer_freed_before_replay
  hipGraphExec_t graph = instantiated(captured(stream, [&] { launch(0, 1, 1, body, stream); }));
  (void)hipFree(data);
  (void)hipGraphLaunch(graph, stream);
}

CASE(calls_that_spoil_a_capture, "clean") {
  int* data = zeros();
  void* more = nullptr;
  hipStream_t stream = new_stream();
  const auto spoils = [&](hipError_t expected, auto call) {
    hipGraph_t graph = nullptr;
    assert(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal) == hipSuccess &&
           call() == expected);
    assert(hipStreamEndCapture(stream, &graph) == hipErrorStreamCaptureInvalidated && !graph);
  };
  spoils(hipErrorStreamCaptureUnsupported, [&] { return hipMalloc(&more, 4); });
  spoils(hipErrorStreamCaptureUnsupported, [&] { return hipStreamSynchronize(stream); });
  spoils(hipErrorStreamCaptureUnsupported, hipDeviceSynchronize);
  spoils(hipErrorStreamCaptureImplicit, [&] { return hipMemset(data, 0, 4); });
  assert(captured(stream, [&] {
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    assert(hipThreadExchangeStreamCaptureMode(&mode) == hipSuccess &&
           hipMalloc(&more, 4) == hipSuccess);
    assert(hipThreadExchangeStreamCaptureMode(&mode) == hipSuccess);
  }));
  const auto other_thread_allocates = [&] {
    std::thread([&] { assert(hipMalloc(&more, 4) == hipSuccess); }).join();
  };
  assert(captured(stream, other_thread_allocates, hipStreamCaptureModeThreadLocal));
}

__global__ void add(int* sum, int amount) { *sum += amount; }  // <- missing_dependency

template <bool Depends>
void build_by_hand() {
  int* sum = zeros();
  int amount = 1;
  void* arguments[] = {&sum, &amount};
  const hipKernelNodeParams kernel{1, nullptr, reinterpret_cast<void*>(add), 1, arguments, 0};
  const hipMemsetParams fill{sum, sizeof(int), 1, 0, 100, 1};
  hipGraph_t graph = nullptr;
  hipGraphNode_t first = nullptr;
  hipGraphNode_t second = nullptr;
  (void)hipGraphCreate(&graph, 0);
  (void)hipGraphAddKernelNode(&second, graph, nullptr, 0, &kernel);
  (void)hipGraphAddMemsetNode(&first, graph, nullptr, 0, &fill);  // <- missing_dependency
  if (Depends) (void)hipGraphAddDependencies(graph, &first, &second, 1);
  hipGraphExec_t executable = instantiated(graph);
  amount = 2;
  (void)hipGraphExecKernelNodeSetParams(executable, second, &kernel);
  (void)hipGraphDestroy(graph);
  (void)hipGraphLaunch(executable, nullptr);
  (void)hipDeviceSynchronize();
  assert(*sum == 102);
}

CASE(nodes_and_dependencies, "clean") { build_by_hand<true>(); }
CASE(missing_dependency, "race") { build_by_hand<false>(); }

CASE(update_and_nesting, "clean") {
  int* sum = zeros();
  hipStream_t stream = new_stream();
  const auto adding = [&](int amount, int times) {
    return captured(stream, [&] {
      for (int i = 0; i < times; ++i) add<<<1, 1, 0, stream>>>(sum, amount);
    });
  };
  hipGraphExec_t inner = instantiated(adding(1, 2));
  hipGraphExecUpdateResult result{};
  hipGraphNode_t faulty = nullptr;
  assert(hipGraphExecUpdate(inner, adding(1, 3), &faulty, &result) ==
         hipErrorGraphExecUpdateFailure);
  assert(hipGraphExecUpdate(inner, adding(10, 2), &faulty, &result) == hipSuccess);
  hipGraph_t outer = nullptr;
  hipGraphNode_t child = nullptr;
  (void)hipGraphCreate(&outer, 0);
  (void)hipGraphAddChildGraphNode(&child, outer, nullptr, 0, adding(3, 1));
  (void)hipGraphLaunch(inner, stream);
  (void)hipGraphLaunch(instantiated(outer), stream);
  (void)hipStreamSynchronize(stream);
  assert(*sum == 23);
}

CASE(graph_allocates_at_each_launch, "clean") {
  int* sum = zeros();
  hipStream_t stream = new_stream();
  hipGraphExec_t graph = instantiated(captured(stream, [&] {
    int* scratch = nullptr;
    (void)hipMallocAsync(&scratch, sizeof(int), stream);
    (void)hipMemcpyAsync(scratch, sum, sizeof(int), hipMemcpyDeviceToDevice, stream);
    launch(0, 1, 1, [=] __device__ { *sum = *scratch + 1; }, stream);
    (void)hipFreeAsync(scratch, stream);
  }));
  for (int i = 0; i < 3; ++i) (void)hipGraphLaunch(graph, stream);
  (void)hipStreamSynchronize(stream);
  assert(*sum == 3);
}

// The graph allocates a word and sets it. After each launch, `use` must free it.
template <class Use>
void free_outside_the_graph(Use use) {
  hipStream_t stream = new_stream();
  int* word = nullptr;
  hipGraphExec_t graph = instantiated(captured(stream, [&] {
    (void)hipMallocAsync(&word, sizeof(int), stream);
    launch(0, 1, 1, [word] __device__ { *word = 7; }, stream);
  }));
  for (int i = 0; i < 2; ++i) {
    (void)hipGraphLaunch(graph, stream);
    use(word, stream);
    (void)hipStreamSynchronize(stream);
  }
}

CASE(allocation_of_a_relaunch_is_live_at_once, "clean") {
  int* copy = zeros();
  free_outside_the_graph([&](int* word, hipStream_t stream) {
    size_t size = 0;
    assert(hipMemPtrGetInfo(word, &size) == hipSuccess);
    (void)hipMemcpyAsync(copy, word, size, hipMemcpyDeviceToDevice, stream);
    (void)hipFreeAsync(word, stream);
  });
  assert(*copy == 7);
}

CASE(allocation_of_a_relaunch_is_counted, "clean") {
  const auto bytes_in_use = [] {
    size_t unused = 0;
    size_t total = 0;
    (void)hipMemGetInfo(&unused, &total);
    return total - unused;
  };
  free_outside_the_graph([&](int* word, hipStream_t stream) {
    assert(bytes_in_use() == sizeof(int));
    (void)hipStreamSynchronize(stream);
    assert(hipFree(word) == hipSuccess && bytes_in_use() == 0);
  });
}

CASE(allocation_between_launches_can_be_captured, "clean") {
  free_outside_the_graph([](int* word, hipStream_t stream) {
    (void)hipStreamSynchronize(stream);
    (void)hipFree(word);
    assert(captured(stream, [&] {
      (void)hipMemsetAsync(word, 0, sizeof(int), stream);
      (void)hipStreamWriteValue32(stream, word, 1, 0);
    }));
  });
}

CASE(allocation_between_launches_is_freed, "use-after-free") {
  free_outside_the_graph([](int* word, hipStream_t stream) {
    (void)hipStreamSynchronize(stream);
    (void)hipFree(word);
    (void)hipMemsetAsync(word, 0, sizeof(int), stream);  // <- allocation_between_launches_is_freed
  });
}
