// Streaming: a = b + 3c over N floats (default 4 Mi), four times, in a grid-stride loop.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <vector>

__global__ void triad(float* a, const float* b, const float* c, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    a[i] = b[i] + 3 * c[i];
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 22;
  const size_t bytes = sizeof(float) * n;
  std::vector<float> host(n, 1);
  float *a, *b, *c;
  hipMalloc(&a, bytes);
  hipMalloc(&b, bytes);
  hipMalloc(&c, bytes);
  hipMemcpy(b, host.data(), bytes, hipMemcpyHostToDevice);
  hipMemcpy(c, host.data(), bytes, hipMemcpyHostToDevice);
  for (int round = 0; round < 2; ++round) {
    hipLaunchKernelGGL(triad, dim3(304), dim3(256), 0, 0, a, b, c, n);
    hipLaunchKernelGGL(triad, dim3(304), dim3(256), 0, 0, b, a, c, n);
  }
  hipMemcpy(host.data(), b, bytes, hipMemcpyDeviceToHost);
  for (float value : host)
    if (value != 13) return 1;
}
