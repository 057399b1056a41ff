// A default check runs one schedule for a case whose name begins with "blind", and more for any
// other. tests/end_to_end/programs_test.cpp holds them to that.
#include <array>
#include <chrono>
#include <thread>

#include "cases.h"

template <class Body>
void run(Body body) {
  int* out = zeros(256);
  launch(0, 2, 128, [=] __device__ { body(out, blockIdx.x * 128 + threadIdx.x); });
  (void)hipDeviceSynchronize();
}

void start(hipStream_t stream) {
  int* out = zeros();
  launch(0, 1, 1, [=] __device__ { *out = 1; }, stream);
}

CASE(blind_barriers_and_shuffles, "clean") {
  run([] __device__(int* out, int own) {
    out[own] = __shfl_xor(own, 1);
    __syncthreads();
    assert(out[own ^ 1] == own);
  });
}

CASE(blind_sums, "clean") {
  run([] __device__(int* out, int own) { atomicAdd(out, own); });
}

CASE(blind_streams_and_events, "clean") {
  int* word = zeros();
  const std::array streams{new_stream(), new_stream()};
  hipEvent_t event = nullptr;
  hipDeviceProp_t properties;
  (void)hipGetDeviceProperties(&properties, 0);
  (void)hipEventCreate(&event);
  launch(0, 1, 1, [=] __device__ { *word = 1; }, streams[0]);
  (void)hipEventRecord(event, streams[0]);
  (void)hipStreamWaitEvent(streams[1], event, 0);
  launch(0, 1, 1, [=] __device__ { assert(*word == 1); }, streams[1]);
  (void)hipDeviceSynchronize();
  (void)hipFree(word);
}

CASE(a_ticket, "clean") {
  run([] __device__(int* out, int own) { assert(atomicAdd(out, 1) + own < 512); });
}

CASE(sums_of_floats, "clean") {
  run([] __device__(int* out, int own) { atomicAdd(reinterpret_cast<float*>(out), 0.1F * own); });
}

CASE(a_sum_and_a_maximum, "clean") {
  run([] __device__(int* out, int own) {
    atomicAdd(out, 1);
    atomicMax(out, own);
  });
}

CASE(sums_in_two_streams, "clean") {
  int* word = zeros();
  for (int i = 0; i < 2; ++i) launch(0, 1, 1, [=] __device__ { atomicAdd(word, 1); }, new_stream());
  (void)hipDeviceSynchronize();
}

CASE(a_volatile, "clean") {
  run([] __device__(int* out, int own) { out[own] = static_cast<volatile int*>(out)[own]; });
}

CASE(the_gpus_clock, "clean") {
  run([] __device__(int* out, int own) { out[own] = static_cast<int>(clock64()); });
}

CASE(a_wavefronts_place, "clean") {
  run([] __device__(int* out, int own) { out[own] = __smid(); });
}

CASE(printing, "clean") {
  run([] __device__(int* /*out*/, int own) {
    if (own == 0) printf("once\n");
  });
}

CASE(memory_from_a_kernel, "clean") {
  run([] __device__(int* /*out*/, int own) {
    if (own == 0) free(malloc(4));
  });
}

CASE(a_copy_of_unwritten_bytes, "clean") {
  int* fresh = nullptr;
  int copy = 0;
  (void)hipMalloc(&fresh, sizeof copy);
  (void)hipMemcpy(&copy, fresh, sizeof copy, hipMemcpyDeviceToHost);
}

CASE(a_query, "clean") {
  start(nullptr);
  (void)hipStreamQuery(nullptr);
  (void)hipDeviceSynchronize();
}

CASE(the_hosts_clock, "clean") {
  start(nullptr);
  (void)std::chrono::steady_clock::now();
  (void)hipDeviceSynchronize();
}

CASE(a_second_thread, "clean") {
  std::thread(start, nullptr).join();
  (void)hipDeviceSynchronize();
}

CASE(a_callback, "clean") {
  (void)hipLaunchHostFunc(nullptr, [](void*) {}, nullptr);
  (void)hipDeviceSynchronize();
}

// Its first schedule is clean.
CASE(peer_access_after_the_launch, "invalid-access/no-peer-access") {
  int* word = nullptr;
  (void)hipMalloc(&word, sizeof *word);
  launch(1, 1, 1, [=] __device__ { *word = 1; });
  (void)hipDeviceEnablePeerAccess(0, 0);
  (void)hipDeviceSynchronize();
}

CASE(sums_in_a_peers_memory, "clean") {
  int* word = zeros();
  launch(1, 1, 1, [=] __device__ { atomicAdd(word, 1); });
  (void)hipDeviceSynchronize();
}

CASE(pinned_memory, "clean") {
  int* word = nullptr;
  (void)hipHostMalloc(&word, sizeof *word);
}

CASE(a_library_gets_a_gpus_memory, "clean") { assert(std::atoi(zeros<char>(2)) == 0); }
