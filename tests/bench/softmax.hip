// Rows in several passes with math: softmax of N rows (default 1024) of 2048 floats.
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdlib>
#include <vector>

constexpr int kWidth = 2048;

__global__ void softmax(const float* in, float* out) {
  __shared__ float part[128];
  const int t = threadIdx.x;
  const float* row = in + blockIdx.x * kWidth;
  float sum = 0;
  for (int i = t; i < kWidth; i += 128) sum += expf(row[i]);
  part[t] = sum;
  __syncthreads();
  sum = 0;
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (int i = 0; i < 128; ++i) sum += part[i];
  for (int i = t; i < kWidth; i += 128) out[blockIdx.x * kWidth + i] = expf(row[i]) / sum;
}

int main(int argc, char** argv) {
  const int rows = argc > 1 ? std::atoi(argv[1]) : 1024;
  const size_t bytes = sizeof(float) * rows * kWidth;
  std::vector<float> host(rows * kWidth, 0.5f);
  float *in, *out;
  hipMalloc(&in, bytes);
  hipMalloc(&out, bytes);
  hipMemcpy(in, host.data(), bytes, hipMemcpyHostToDevice);
  hipLaunchKernelGGL(softmax, dim3(rows), dim3(128), 0, 0, in, out);
  hipMemcpy(host.data(), out, bytes, hipMemcpyDeviceToHost);
  for (float value : host)
    if (std::fabs(value * kWidth - 1) > 1e-3f) return 1;
}
