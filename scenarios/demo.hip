// Two GPUs exchange tiles. Each runs a producer and a consumer kernel, on separate streams.
//
// As it stands the program has a bug: it signals at device scope, which does not include the other
// GPU. Build it with -DFIXED for the correct version.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kGpus = 2;
constexpr int kBlocks = 32;
constexpr int kThreads = 128;
constexpr int kItems = kBlocks * kThreads;

#ifdef FIXED
constexpr int kSignalScope = __HIP_MEMORY_SCOPE_SYSTEM;
#else
constexpr int kSignalScope = __HIP_MEMORY_SCOPE_AGENT;
#endif

__global__ void produce(int* inbox, int* flags, int gpu) {
  const int i = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  inbox[i] = gpu * kItems + i;
  __syncthreads();  // So that thread 0 releases the whole tile.
  if (threadIdx.x != 0) return;
  // Pairs with the acquire in consume.
  int empty = 0;
  __hip_atomic_compare_exchange_strong(&flags[blockIdx.x], &empty, 1, __ATOMIC_RELEASE,
                                       __ATOMIC_RELAXED, kSignalScope);
}

__device__ bool take(int* flag) {
  // Pairs with the release in produce.
  int full = 1;
  return __hip_atomic_compare_exchange_strong(flag, &full, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED,
                                              __HIP_MEMORY_SCOPE_SYSTEM);
}

__global__ void consume(const int* inbox, int* flags, int* result) {
  const int i = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  while (threadIdx.x == 0 && !take(&flags[blockIdx.x])) {
  }
  __syncthreads();  // So that every thread gains what thread 0 acquired.
  result[i] = 2 * inbox[i];
}

void require(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "%s\n", hipGetErrorString(error));
  std::exit(1);
}

int main() {
  void* inbox[kGpus];
  void* flags[kGpus];
  int* result[kGpus];
  hipStream_t producer[kGpus];
  hipStream_t consumer[kGpus];
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    require(hipSetDevice(gpu));
    require(hipDeviceEnablePeerAccess(1 - gpu, 0));
    require(hipExtMallocWithFlags(&inbox[gpu], kItems * sizeof(int), hipDeviceMallocFinegrained));
    require(hipExtMallocWithFlags(&flags[gpu], kBlocks * sizeof(int), hipDeviceMallocFinegrained));
    require(hipMalloc(&result[gpu], kItems * sizeof(int)));
    require(hipMemset(flags[gpu], 0, kBlocks * sizeof(int)));
    require(hipStreamCreateWithFlags(&producer[gpu], hipStreamNonBlocking));
    require(hipStreamCreateWithFlags(&consumer[gpu], hipStreamNonBlocking));
    require(hipDeviceSynchronize());
  }

  const auto ints = [](void* memory) { return static_cast<int*>(memory); };
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    const int peer = 1 - gpu;
    require(hipSetDevice(gpu));
    produce<<<kBlocks, kThreads, 0, producer[gpu]>>>(ints(inbox[peer]), ints(flags[peer]), gpu);
    consume<<<kBlocks, kThreads, 0, consumer[gpu]>>>(ints(inbox[gpu]), ints(flags[gpu]),
                                                     result[gpu]);
  }

  int wrong = 0;
  std::vector<int> values(kItems);
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    require(hipSetDevice(gpu));
    require(hipDeviceSynchronize());
    require(hipMemcpy(values.data(), result[gpu], kItems * sizeof(int), hipMemcpyDeviceToHost));
    for (int i = 0; i < kItems; ++i) wrong += values[i] != 2 * ((1 - gpu) * kItems + i) ? 1 : 0;
  }
  std::printf("%d of %d values are right\n", kGpus * kItems - wrong, kGpus * kItems);
  return wrong == 0 ? 0 : 1;
}
