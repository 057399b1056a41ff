// Growth: each mode should cost time and memory in proportion to N. Arguments: MODE N.
// The mode "race" has an error.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <string>
#include <thread>

__global__ void grid_barriers(unsigned* arrivals) {
  for (unsigned round = 1; round <= 10; ++round) {
    __syncthreads();
    if (threadIdx.x == 0) {
      __atomic_fetch_add(arrivals, 1, __ATOMIC_ACQ_REL);
      while (__atomic_load_n(arrivals, __ATOMIC_ACQUIRE) < round * gridDim.x) {
      }
    }
    __syncthreads();
  }
}

__global__ void ticket_lock(unsigned* words) {
  if (threadIdx.x != 0) return;
  const unsigned ticket = atomicAdd(words, 1);
  while (__atomic_load_n(words + 1, __ATOMIC_ACQUIRE) != ticket) {
  }
  ++words[2];
  __atomic_store_n(words + 1, ticket + 1, __ATOMIC_RELEASE);
}

__global__ void increment(unsigned* words) { ++words[threadIdx.x]; }
__global__ void collide(unsigned* words) { ++words[0]; }

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "barrier";
  const int n = argc > 2 ? std::atoi(argv[2]) : 100;
  unsigned* words;
  hipMalloc(&words, 256);
  hipMemset(words, 0, 256);
  hipDeviceSynchronize();
  if (mode == "barrier") grid_barriers<<<n, 64>>>(words);
  if (mode == "lock") ticket_lock<<<n, 64>>>(words);
  if (mode == "race") collide<<<n, 256>>>(words);
  for (int i = 0; mode == "streams" && i < n; ++i) {
    hipStream_t stream;
    hipStreamCreate(&stream);
    increment<<<1, 64, 0, stream>>>(words);
    hipStreamSynchronize(stream);
    hipStreamDestroy(stream);
  }
  for (int i = 0; mode == "threads" && i < n; ++i) {
    std::thread([&] {
      increment<<<1, 64>>>(words);
      hipDeviceSynchronize();
    }).join();
  }
  for (int i = 0; mode == "allocations" && i < n; ++i) {
    void* large = nullptr;
    if (hipMalloc(&large, size_t{8} << 30) != hipSuccess) return 1;
    hipFree(large);
  }
  return hipDeviceSynchronize();
}
