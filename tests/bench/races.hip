// Kernels in which every thread races, and their race-free twins. Arguments: SHAPE N [twin].
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <string>

constexpr unsigned kThreads = 256;

__device__ unsigned own() { return blockIdx.x * kThreads + threadIdx.x; }

// In the twins of these four, each thread has a word of its own.
__global__ void one_word(unsigned* words, bool is_twin) { ++words[is_twin ? own() : 0]; }
__global__ void pairs(unsigned* words, bool is_twin) { ++words[is_twin ? own() : own() / 2]; }

__global__ void tiles(unsigned* words, bool is_twin) {
  words[is_twin ? own() : blockIdx.x / 2 * kThreads + threadIdx.x] = own();
}

__global__ void scattered(unsigned* words, bool is_twin) {
  const unsigned size = gridDim.x * kThreads;
  ++words[own() * 7919ULL % (is_twin ? size : size / 8)];
}

// The twin writes to another array.
__global__ void stencil(const unsigned* from, unsigned* to) {
  const unsigned left = from[own()];
  const unsigned right = from[own() + 2];
  to[own() + 1] = left + right + own();
}

// The twin has the barrier.
template <bool kIsTwin>
__global__ void reverse(unsigned* words) {
  __shared__ unsigned tile[kThreads];
  tile[threadIdx.x] = 0;
  __syncthreads();
  tile[threadIdx.x] = words[own()] + 1;
  if (kIsTwin) __syncthreads();
  words[own()] = tile[kThreads - 1 - threadIdx.x];
}

// The twins of these two run in one stream.
__global__ void produce(unsigned* words) { words[own()] = own(); }
__global__ void consume(const unsigned* words, unsigned* others) { others[own()] = words[own()]; }

// The twin releases and acquires.
template <int kOrder>
__global__ void relay(unsigned* words, unsigned* flags) {
  if (blockIdx.x % 2 == 0) words[own()] = own();
  __syncthreads();
  unsigned* flag = flags + blockIdx.x / 2;
  if (threadIdx.x == 0 && blockIdx.x % 2 == 0) __atomic_fetch_add(flag, 1, kOrder);
  while (threadIdx.x == 0 && __atomic_fetch_add(flag, 0, kOrder) == 0) {
  }
  __syncthreads();
  if (blockIdx.x % 2 == 1) words[own()] = words[own() - kThreads];
}

unsigned* zeros(size_t count) {
  unsigned* words = nullptr;
  hipMalloc(&words, sizeof(unsigned) * count);
  hipMemset(words, 0, sizeof(unsigned) * count);
  return words;
}

int main(int argc, char** argv) {
  const std::string shape = argc > 1 ? argv[1] : "pairs";
  const int n = argc > 2 ? std::atoi(argv[2]) : 1000;
  const bool is_twin = argc > 3;
  const size_t size = size_t{kThreads} * n + 2;
  unsigned* words = zeros(size);
  hipStream_t other;
  hipStreamCreateWithFlags(&other, hipStreamNonBlocking);
  hipDeviceSynchronize();
  if (shape == "one-word") one_word<<<n, kThreads>>>(words, is_twin);
  if (shape == "pairs") pairs<<<n, kThreads>>>(words, is_twin);
  if (shape == "tiles") tiles<<<n, kThreads>>>(words, is_twin);
  if (shape == "scattered") scattered<<<n, kThreads>>>(words, is_twin);
  if (shape == "stencil") stencil<<<n, kThreads>>>(words, is_twin ? zeros(size) : words);
  if (shape == "lds") (is_twin ? reverse<true> : reverse<false>)<<<n, kThreads>>>(words);
  if (shape == "streams") {
    unsigned* others = zeros(size);
    hipDeviceSynchronize();
    produce<<<n, kThreads>>>(words);
    consume<<<n, kThreads, 0, is_twin ? nullptr : other>>>(words, others);
  }
  if (shape == "flags")
    (is_twin ? relay<__ATOMIC_ACQ_REL> : relay<__ATOMIC_RELAXED>)<<<n, kThreads>>>(words, zeros(n));
  return hipDeviceSynchronize();
}
