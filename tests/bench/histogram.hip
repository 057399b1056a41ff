// Relaxed atomics: N values (default 2 Mi) into 256 bins, first in LDS and then in global memory.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <vector>

__global__ void histogram(const unsigned* in, unsigned* bins, int n) {
  __shared__ unsigned local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    atomicAdd(&local[in[i] >> 24], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 21;
  std::vector<unsigned> host(n), expected(256), counts(256);
  for (int i = 0; i < n; ++i) ++expected[(host[i] = i * 2654435761u) >> 24];
  unsigned *in, *bins;
  hipMalloc(&in, sizeof(unsigned) * n);
  hipMalloc(&bins, 1024);
  hipMemcpy(in, host.data(), sizeof(unsigned) * n, hipMemcpyHostToDevice);
  hipMemcpy(bins, counts.data(), 1024, hipMemcpyHostToDevice);
  hipLaunchKernelGGL(histogram, dim3(304), dim3(256), 0, 0, in, bins, n);
  hipMemcpy(counts.data(), bins, 1024, hipMemcpyDeviceToHost);
  return counts != expected;
}
