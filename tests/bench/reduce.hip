// Barriers: a tree sum of N ints (default 2 Mi) through LDS, and one atomic for each workgroup.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <vector>

__global__ void reduce(const int* in, int* total, int n) {
  __shared__ int part[256];
  const int t = threadIdx.x, i = blockIdx.x * 256 + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int half = 128; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, part[0]);
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 21;
  std::vector<int> host(n, 3);
  int *in, *total, sum = 0;
  hipMalloc(&in, sizeof(int) * n);
  hipMalloc(&total, sizeof(int));
  hipMemcpy(in, host.data(), sizeof(int) * n, hipMemcpyHostToDevice);
  hipMemcpy(total, &sum, sizeof(int), hipMemcpyHostToDevice);
  hipLaunchKernelGGL(reduce, dim3((n + 255) / 256), dim3(256), 0, 0, in, total, n);
  hipMemcpy(&sum, total, sizeof(int), hipMemcpyDeviceToHost);
  return sum != 3 * n;
}
