// Several readers for each word: 8 five-point Jacobi sweeps over an N x N grid (default 768).
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <utility>
#include <vector>

__global__ void sweep(const float* in, float* out, int n) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + 4 * in[i]) / 8;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 768;
  const size_t bytes = sizeof(float) * n * n;
  std::vector<float> host(n * n);
  // NOLINTNEXTLINE(bugprone-integer-division)
  for (int i = 0; i < n * n; ++i) host[i] = i % n + i / n;  // A plane, which a sweep keeps.
  float *in, *out;
  hipMalloc(&in, bytes);
  hipMalloc(&out, bytes);
  hipMemcpy(in, host.data(), bytes, hipMemcpyHostToDevice);
  hipMemcpy(out, host.data(), bytes, hipMemcpyHostToDevice);
  for (int round = 0; round < 8; ++round) {
    hipLaunchKernelGGL(sweep, dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8), 0, 0, in, out, n);
    std::swap(in, out);
  }
  hipMemcpy(host.data(), in, bytes, hipMemcpyDeviceToHost);
  for (int i = 0; i < n * n; ++i)
    if (host[i] != i % n + i / n) return 1;  // NOLINT(bugprone-integer-division)
}
