// Many readers of a few words: a 5 x 5 filter over an N x N image (default 768).
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <vector>

__global__ void convolve(const float* in, const float* mask, float* out, int n) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int j = 0; j < 5; ++j)
    for (int i = 0; i < 5; ++i) sum += in[(y + j) * (n + 4) + x + i] * mask[j * 5 + i];
  out[y * n + x] = sum;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 768;
  std::vector<float> image((n + 4) * (n + 4), 2), weights(25, 1), result(n * n);
  float *in, *mask, *out;
  hipMalloc(&in, sizeof(float) * image.size());
  hipMalloc(&mask, sizeof(float) * 25);
  hipMalloc(&out, sizeof(float) * n * n);
  hipMemcpy(in, image.data(), sizeof(float) * image.size(), hipMemcpyHostToDevice);
  hipMemcpy(mask, weights.data(), sizeof(float) * 25, hipMemcpyHostToDevice);
  hipLaunchKernelGGL(convolve, dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16), 0, 0, in, mask,
                     out, n);
  hipMemcpy(result.data(), out, sizeof(float) * n * n, hipMemcpyDeviceToHost);
  for (float value : result)
    if (value != 50) return 1;
}
