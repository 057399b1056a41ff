// The HIP runtime's answers and errors.
#include <cstring>

#include "cases.h"

__global__ void nothing() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void with_lds(int* out) {
  __shared__ int tile[5 * 1024];
  tile[threadIdx.x] = 1;
  __syncthreads();
  *out = tile[*out];
}

CASE(properties, "clean --gpus 5") {
  int count = 0;
  assert(hipGetDeviceCount(&count) == hipSuccess && count == 5);
  hipDeviceProp_t properties;
  assert(hipGetDeviceProperties(&properties, 4) == hipSuccess);
  assert(properties.multiProcessorCount == 304 && properties.warpSize == 64);
  assert(std::strncmp(properties.gcnArchName, "gfx942", 6) == 0);
  int value = 0;
  assert(hipDeviceGetAttribute(&value, hipDeviceAttributeMaxSharedMemoryPerBlock, 0) == hipSuccess);
  assert(value == 65536);
  assert(hipDeviceCanAccessPeer(&value, 0, 1) == hipSuccess && value == 1);
}

template <class Kernel>
int blocks_per_unit(Kernel function, int threads, size_t dynamic_lds) {
  int blocks = 0;
  (void)hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, dynamic_lds);
  return blocks;
}

CASE(occupancy, "clean") {
  assert(blocks_per_unit(nothing, 256, 0) == 8);
  assert(blocks_per_unit(nothing, 65, 0) == 16);
  assert(blocks_per_unit(with_lds, 64, 0) == 3);
  assert(blocks_per_unit(with_lds, 64, 12 * 1024 + 1) == 1);
  int grid = 0;
  int block = 0;
  assert(hipOccupancyMaxPotentialBlockSize(&grid, &block, nothing, 0, 0) == hipSuccess);
  assert(block == 1024 && grid == 608);
}

CASE(errors_that_the_program_handles, "clean") {
  assert(hipSetDevice(8) == hipErrorInvalidDevice);
  assert(hipPeekAtLastError() == hipErrorInvalidDevice);
  assert(hipGetLastError() == hipErrorInvalidDevice);
  assert(hipGetLastError() == hipSuccess);
  void* memory = nullptr;
  assert(hipMalloc(&memory, size_t{1} << 40) == hipErrorOutOfMemory && memory == nullptr);
  assert(hipDeviceEnablePeerAccess(1, 0) == hipSuccess);
  assert(hipDeviceEnablePeerAccess(1, 0) == hipErrorPeerAccessAlreadyEnabled);
  assert(hipDeviceDisablePeerAccess(2) == hipErrorPeerAccessNotEnabled);
  nothing<<<1, 1025>>>();
  assert(hipGetLastError() == hipErrorInvalidConfiguration);
  assert(std::string(hipGetErrorName(hipErrorNotReady)) == "hipErrorNotReady");
  assert(std::string(hipGetErrorString(hipErrorOutOfMemory)) == "out of memory");
}

CASE(block_too_large, "api-misuse") { nothing<<<1, 2048>>>(); }  // <- block_too_large
CASE(above_launch_bounds, "api-misuse") { bounded<<<1, 256>>>(); }
CASE(too_much_lds, "api-misuse") { nothing<<<1, 1, 65537>>>(); }
CASE(no_such_gpu, "api-misuse --gpus 2") { (void)hipSetDevice(2); }  // <- no_such_gpu

CASE(double_free, "api-misuse") {
  int* words = zeros();
  (void)hipFree(words);
  (void)hipFree(words);  // <- double_free
}

CASE(destroyed_stream, "api-misuse") {
  hipStream_t stream = new_stream();
  (void)hipStreamDestroy(stream);
  nothing<<<1, 1, 0, stream>>>();  // <- destroyed_stream
}

CASE(elapsed_time, "clean") {
  hipEvent_t events[2];
  for (hipEvent_t& event : events) {
    (void)hipEventCreate(&event);
    nothing<<<1, 1>>>();
    (void)hipEventRecord(event);
  }
  (void)hipEventSynchronize(events[1]);
  float milliseconds = 0;
  assert(hipEventElapsedTime(&milliseconds, events[0], events[1]) == hipSuccess);
  assert(milliseconds > 0);
}

CASE(pitched_copies_and_fills, "clean") {
  void* rows = nullptr;
  size_t pitch = 0;
  assert(hipMallocPitch(&rows, &pitch, 6, 3) == hipSuccess && pitch >= 6);
  (void)hipMemset2D(rows, pitch, 1, 6, 3);
  (void)hipMemsetD16(static_cast<char*>(rows) + pitch, 0x0302, 2);
  char host[3][6];
  (void)hipMemcpy2D(host, 6, rows, pitch, 6, 3, hipMemcpyDeviceToHost);
  assert(std::memcmp(host[1], "\2\3\2\3\1\1", 6) == 0 && host[2][5] == 1);
}

CASE(managed_memory, "clean") {
  int* word = nullptr;
  (void)hipMallocManaged(&word, sizeof(int));
  *word = 1;
  launch(2, 1, 1, [=] __device__ { *word += 1; });
  finish_all();
  hipPointerAttribute_t attributes;
  assert(hipPointerGetAttributes(&attributes, word) == hipSuccess && attributes.isManaged);
  assert(*word == 2);
}

__device__ int counters[2] = {10, 20};
__device__ int* second_counter = &counters[1];
__constant__ int step;

CASE(variables_belong_to_their_gpu, "clean") {
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    (void)hipSetDevice(gpu);
    (void)hipMemcpyToSymbol(HIP_SYMBOL(step), &gpu, sizeof gpu);
    launch(gpu, 1, 1, [] __device__ { *second_counter += step; });
  }
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    int value = 0;
    (void)hipSetDevice(gpu);
    (void)hipMemcpyFromSymbol(&value, HIP_SYMBOL(counters), sizeof value, sizeof value);
    assert(value == 20 + gpu);
  }
}

CASE(call_that_is_not_modelled, "unsupported") {
  (void)hipDestroyTextureObject(nullptr);  // <- call_that_is_not_modelled
}

CASE(exit_status, "program-failed") { std::exit(3); }  // <- exit_status

CASE(uncaught_exception, "program-failed") {
  throw std::runtime_error("no");  // <- uncaught_exception
}

CASE(host_crash, "program-failed") {
  int* const volatile nowhere = nullptr;
  *nowhere = 1;  // <- host_crash
}

CASE(device_assertion, "program-failed") {
  launch(0, 1, 64, [] __device__ { assert(threadIdx.x != 9); });  // <- device_assertion
}

CASE(more_work_takes_longer, "clean") {
  int* words = zeros(8192);
  hipEvent_t events[3];
  for (int i = 0; i < 3; ++i) {
    launch(0, 1, 64, [=] __device__ {
      for (int row = 0; row < 32 * i * i; ++row) words[64 * row + threadIdx.x] = i;
    });
    assert(hipEventCreate(&events[i]) == hipSuccess && hipEventRecord(events[i]) == hipSuccess);
    finish_all();
  }
  float less = 0;
  float more = 0;
  assert(hipEventElapsedTime(&less, events[0], events[1]) == hipSuccess &&
         hipEventElapsedTime(&more, events[1], events[2]) == hipSuccess && less < more);
}
