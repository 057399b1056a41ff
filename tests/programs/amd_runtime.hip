// What AMD's runtime waits for, orders and refuses, where HIP's manual is silent or says otherwise.
#include <hsa/hsa.h>

#include "cases.h"

int* coarse_zeros(int gpu, size_t count = 64) {
  int* memory = nullptr;
  (void)hipSetDevice(gpu);
  (void)hipMalloc(&memory, count * sizeof(int));
  (void)hipMemset(memory, 0, count * sizeof(int));
  (void)hipDeviceSynchronize();
  return memory;
}

template <bool InNullStream>
void read_after_peer_copy() {
  int* inbox = coarse_zeros(1);
  hipStream_t stream = InNullStream ? nullptr : new_stream();
  (void)hipMemcpyPeer(inbox, 1, coarse_zeros(0), 0, 4);            // <- peer_copy_returns_early
  launch(1, 1, 1, [=] __device__ { inbox[1] = *inbox; }, stream);  // <- peer_copy_returns_early
}

CASE(peer_copy_returns_early, "race") { read_after_peer_copy<false>(); }
CASE(destinations_null_stream_waits_for_a_peer_copy, "clean") { read_after_peer_copy<true>(); }

CASE(early_2d_copy, "race") {
  int* inbox = coarse_zeros(1);
  int* source = coarse_zeros(0);
  (void)hipMemcpy2D(inbox, 64, source, 64, 64, 4, hipMemcpyDeviceToDevice);  // <- early_2d_copy
  launch(1, 1, 1, [=] __device__ { *inbox = 1; });
}

CASE(early_stream_copy, "race") {
  int* words = coarse_zeros(0);
  hipStream_t own = new_stream();
  (void)hipMemcpyWithStream(words, words + 1, 4, hipMemcpyDefault, own);  // <- early_stream_copy
  launch(0, 1, 1, [=] __device__ { *words = 1; }, new_stream());
}

CASE(copy_between_pinned_buffers_blocks, "clean") {
  int* words = nullptr;
  (void)hipHostMalloc(&words, 8);
  words[0] = 42;
  (void)hipMemcpyAsync(words + 1, words, 4, hipMemcpyHostToHost, new_stream());
  assert(words[1] == 42);
}

CASE(batch_is_unordered, "race") {
  int* words = coarse_zeros(0);
  void* to[] = {words + 1, words + 2};
  void* from[] = {words, words + 1};
  size_t sizes[] = {4, 4};
  (void)hipMemcpyBatchAsync(to, from, sizes, 2, {}, {}, 0, {}, {});  // <- batch_is_unordered
}

CASE(free_of_pool_memory_does_not_wait, "use-after-free") {
  hipStream_t stream = new_stream();
  int* word = nullptr;
  (void)hipMallocAsync(reinterpret_cast<void**>(&word), 4, stream);
  (void)hipStreamSynchronize(stream);
  launch(0, 1, 1, [=] __device__ { *word = 1; }, stream);  // <- free_of_pool_memory_does_not_wait
  (void)hipFree(word);
}

CASE(destroying_a_stream_waits, "deadlock") {
  int* flag = zeros();
  hipStream_t stream = new_stream();
  launch(0, 1, 1, [=] __device__ { await(flag); }, stream);
  (void)hipStreamDestroy(stream);  // <- destroying_a_stream_waits
  post(flag);
}

CASE(plain_store_ends_a_streams_wait, "race/plain-flag") {
  int* flag = zeros();
  (void)hipStreamWaitValue32(new_stream(), flag, 1, hipStreamWaitValueEq, ~0U);
  *flag = 1;  // <- plain_store_ends_a_streams_wait
}

__global__ void nothing() {}

CASE(launch_in_another_gpus_stream, "api-misuse") {
  hipStream_t stream = new_stream();
  (void)hipSetDevice(1);
  nothing<<<1, 1, 0, stream>>>();  // <- launch_in_another_gpus_stream
}

CASE(last_error_sticks, "clean") {
  void* memory = nullptr;
  assert(hipMalloc(&memory, size_t{1} << 40) == hipErrorOutOfMemory);
  assert(hipMalloc(&memory, 4) == hipSuccess && hipExtGetLastError() == hipSuccess);
  assert(hipGetLastError() == hipErrorOutOfMemory);
  assert(hipGetLastError() == hipSuccess);
}

CASE(captures_forbid_waiting, "clean") {
  hipStream_t captured = new_stream();
  hipStream_t other = new_stream();
  hipGraph_t graph = nullptr;
  (void)hipStreamBeginCapture(captured, hipStreamCaptureModeGlobal);
  assert(hipStreamSynchronize(other) == hipErrorStreamCaptureUnsupported);
  assert(hipStreamEndCapture(captured, &graph) == hipErrorStreamCaptureInvalidated);
  (void)hipStreamBeginCapture(captured, hipStreamCaptureModeRelaxed);
  (void)hipSetDevice(1);
  assert(hipDeviceSynchronize() == hipErrorStreamCaptureUnsupported);
  assert(hipStreamDestroy(captured) == hipSuccess && hipDeviceSynchronize() == hipSuccess);
}

CASE(call_that_is_not_captured, "api-misuse/not-captured") {
  int* flag = zeros();
  hipStream_t stream = new_stream();
  (void)hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  int* inbox = nullptr;
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  (void)hipThreadExchangeStreamCaptureMode(&mode);
  (void)hipMalloc(&inbox, 4);
  (void)hipMemcpyPeerAsync(inbox, 0, flag, 0, 4, stream);  // <- call_that_is_not_captured
}

__global__ void meet(int* arrived, int all) {
  atomicAdd(arrived, 1);
  await<kRelaxed, kAgent>(arrived, all);
}

void meet_in_branches(int branches) {
  int* arrived = zeros();
  void* arguments[] = {&arrived, &branches};
  const hipKernelNodeParams node{.blockDim = 1,
                                 .func = reinterpret_cast<void*>(meet),
                                 .gridDim = 1,
                                 .kernelParams = arguments};
  hipGraph_t graph = nullptr;
  hipGraphNode_t added = nullptr;
  hipGraphExec_t executable = nullptr;
  (void)hipGraphCreate(&graph, 0);
  for (int i = 0; i < branches; ++i) (void)hipGraphAddKernelNode(&added, graph, nullptr, 0, &node);
  (void)hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  (void)hipGraphLaunch(executable, nullptr);
}

CASE(graph_runs_four_branches, "clean") { meet_in_branches(4); }
CASE(graph_does_not_run_five, "shared-queue-hang") { meet_in_branches(5); }

CASE(launches_of_one_graph_are_unordered, "race") {
  int* word = zeros();
  hipStream_t stream = new_stream();
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  (void)hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  launch(0, 1, 1, [=] __device__ { ++*word; }, stream);  // <- launches_of_one_graph_are_unordered
  (void)hipStreamEndCapture(stream, &graph);
  (void)hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  (void)hipGraphLaunch(executable, stream);
  (void)hipGraphLaunch(executable, new_stream());
}

CASE(user_object_lives_as_long_as_its_graph, "clean") {
  static bool destroyed = false;
  hipGraph_t graph = nullptr;
  hipUserObject_t object = nullptr;
  (void)hipGraphCreate(&graph, 0);
  (void)hipUserObjectCreate(
      &object, &destroyed, [](void* flag) { *static_cast<bool*>(flag) = true; }, 1,
      hipUserObjectNoDestructorSync);
  assert(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove) == hipSuccess &&
         !destroyed);
  assert(hipGraphDestroy(graph) == hipSuccess && destroyed);
}

// Each workgroup takes all of a compute unit's LDS.
void meet_under_a_mask(int workgroups) {
  const uint32_t three_units = 0b1011;
  hipStream_t stream = nullptr;
  int* arrived = zeros();
  assert(hipExtStreamCreateWithCUMask(&stream, 1, &three_units) == hipSuccess);
  meet<<<workgroups, 1, 64 << 10, stream>>>(arrived, workgroups);
}

CASE(grid_fits_its_mask, "clean") { meet_under_a_mask(3); }
CASE(grid_exceeds_its_mask, "deadlock/not-resident") { meet_under_a_mask(4); }

CASE(occupancy_ignores_the_lds_granule, "deadlock/not-resident --compute-units 2") {
  constexpr int kLds = 21600;
  int promised = 0;
  (void)hipOccupancyMaxActiveBlocksPerMultiprocessor(&promised, meet, 1, kLds);
  assert(promised == 3);
  meet<<<2 * promised, 1, kLds>>>(zeros(), 2 * promised);
}

CASE(ipc_handle_stands_for_the_whole_allocation, "clean") {
  int* words = coarse_zeros(0);
  hipIpcMemHandle_t handle;
  void* opened = nullptr;
  (void)hipIpcGetMemHandle(&handle, words + 8);
  (void)hipSetDevice(1);
  assert(hipIpcOpenMemHandle(&opened, handle, hipIpcMemLazyEnablePeerAccess) == hipSuccess &&
         opened == words);
}

CASE(pool_counts_its_memory, "clean") {
  hipMemPool_t pool = nullptr;
  hipMemPool_t holder = nullptr;
  void* memory = nullptr;
  uint64_t used = 0;
  (void)hipDeviceGetDefaultMemPool(&pool, 0);
  (void)hipMallocAsync(&memory, 4096, nullptr);
  (void)hipDeviceSynchronize();
  assert(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used) == hipSuccess &&
         used == 4096);
  assert(hipPointerGetAttribute(&holder, HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, memory) ==
             hipSuccess &&
         holder == pool);
}

CASE(attributes_that_libraries_ask_for, "clean") {
  for (const auto attribute : {hipDeviceAttributeVirtualMemoryManagementSupported,
                               hipDeviceAttributeFineGrainSupport, hipDeviceAttributeWallClockRate,
                               hipDeviceAttributeNumberOfXccs, hipDeviceAttributeIsLargeBar}) {
    int value = 0;
    assert(hipDeviceGetAttribute(&value, attribute, 0) == hipSuccess && value > 0);
  }
  unsigned* flush = nullptr;
  assert(hipDeviceGetAttribute(reinterpret_cast<int*>(&flush), hipDeviceAttributeHdpMemFlushCntl,
                               0) == hipSuccess);
  launch(0, 1, 1, [=] __device__ { __hip_atomic_store(flush, 1U, kRelaxed, kSystem); });
}

CASE(imported_pool_keeps_its_access, "clean") {
  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned;
  properties.handleTypes = hipMemHandleTypePosixFileDescriptor;
  properties.location.type = hipMemLocationTypeDevice;
  hipMemAccessDesc peer{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
  hipMemPool_t pool = nullptr;
  intptr_t descriptor = 0;
  hipMemAccessFlags flags{};
  (void)hipMemPoolCreate(&pool, &properties);
  (void)hipMemPoolSetAccess(pool, &peer, 1);
  (void)hipMemPoolExportToShareableHandle(&descriptor, pool, properties.handleTypes, 0);
  (void)hipMemPoolImportFromShareableHandle(&pool, __builtin_bit_cast(void*, descriptor),
                                            properties.handleTypes, 0);
  assert(hipMemPoolGetAccess(&flags, pool, &peer.location) == hipSuccess && flags == peer.flags);
}

__device__ int first_symbol;
__device__ int second_symbol;

CASE(symbol_node_keeps_its_kind, "clean") {
  int value = 0;
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  hipGraphExec_t executable = nullptr;
  (void)hipGraphCreate(&graph, 0);
  (void)hipGraphAddMemcpyNodeFromSymbol(&node, graph, nullptr, 0, &value, &first_symbol, 4, 0,
                                        hipMemcpyDeviceToHost);
  (void)hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  const auto set = [&](void* to, hipMemcpyKind kind) {
    return hipGraphMemcpyNodeSetParamsFromSymbol(node, to, &first_symbol, 4, 0, kind);
  };
  assert(set(&value, hipMemcpyDeviceToDevice) == hipErrorInvalidMemcpyDirection);
  assert(set(&second_symbol, hipMemcpyDefault) == hipErrorInvalidValue);
  assert(set(&value, hipMemcpyDefault) == hipSuccess);
  assert(hipGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, &value, &first_symbol, 4, 0,
                                                   hipMemcpyDefault) == hipErrorInvalidValue);
}

CASE(hsa_agents, "clean --gpus 2") {
  std::vector<hsa_device_type_t> types;
  const auto note = [](hsa_agent_t agent, void* all) {
    auto& found = *static_cast<decltype(types)*>(all);
    return hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &found.emplace_back());
  };
  assert(hsa_iterate_agents(note, &types) == HSA_STATUS_ERROR_NOT_INITIALIZED);
  assert(hsa_init() == HSA_STATUS_SUCCESS &&
         hsa_iterate_agents(note, &types) == HSA_STATUS_SUCCESS);
  assert(types == std::vector({HSA_DEVICE_TYPE_CPU, HSA_DEVICE_TYPE_GPU, HSA_DEVICE_TYPE_GPU}));
}

CASE(hsa_call, "unsupported") {
  hsa_signal_destroy({});  // <- hsa_call
}

CASE(missing_call_through_a_pointer, "unsupported") {
  auto* volatile destroy = hipDestroyTextureObject;
  (void)destroy(nullptr);
}

CASE(trim_keeps_what_is_still_being_freed, "clean") {
  hipMemPool_t pool = nullptr;
  void* block = nullptr;
  uint64_t reserved = 0;
  int* go = zeros();
  assert(hipDeviceGetDefaultMemPool(&pool, 0) == hipSuccess &&
         hipMallocAsync(&block, 4096, nullptr) == hipSuccess);
  assert(hipStreamWaitValue32(nullptr, go, 1, hipStreamWaitValueEq, ~0U) == hipSuccess);
  assert(hipFreeAsync(block, nullptr) == hipSuccess && hipMemPoolTrimTo(pool, 0) == hipSuccess);
  assert(hipMemPoolGetAttribute(pool, hipMemPoolAttrReservedMemCurrent, &reserved) == hipSuccess &&
         reserved == 4096);
  __atomic_store_n(go, 1, __ATOMIC_RELEASE);
}
