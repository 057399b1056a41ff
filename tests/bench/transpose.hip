// Strided writes: an N x N matrix (default 2048) transposed directly, with no LDS.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <vector>

__global__ void transpose(const int* in, int* out, int n) {
  const int x = blockIdx.x * 64 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
  if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 2048;
  const size_t bytes = sizeof(int) * n * n;
  std::vector<int> host(n * n);
  for (int i = 0; i < n * n; ++i) host[i] = i;
  int *in, *out;
  hipMalloc(&in, bytes);
  hipMalloc(&out, bytes);
  hipMemcpy(in, host.data(), bytes, hipMemcpyHostToDevice);
  hipLaunchKernelGGL(transpose, dim3((n + 63) / 64, (n + 3) / 4), dim3(64, 4), 0, 0, in, out, n);
  hipMemcpy(host.data(), out, bytes, hipMemcpyDeviceToHost);
  for (int i = 0; i < n * n; ++i)
    if (host[i] != i % n * n + i / n) return 1;
}
