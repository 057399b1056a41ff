// Shuffles: each wavefront sums 16 rows of 64 ints in its registers. N is in Mi ints (default 2).
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <vector>

constexpr int kRows = 16;

__global__ void sum_rows(const int* in, int* sums) {
  const int thread = blockIdx.x * 256 + threadIdx.x;
  for (int row = thread / 64 * kRows; row < (thread / 64 + 1) * kRows; ++row) {
    int sum = in[row * 64 + thread % 64];
    for (int distance = 32; distance > 0; distance /= 2) sum += __shfl_xor(sum, distance);
    if (thread % 64 == 0) sums[row] = sum;
  }
}

int main(int argc, char** argv) {
  const int n = (argc > 1 ? std::atoi(argv[1]) : 2) << 20;
  std::vector<int> host(n, 3);
  int* in = nullptr;
  int* sums = nullptr;
  hipMalloc(&in, sizeof(int) * n);
  hipMalloc(&sums, sizeof(int) * n / 64);
  hipMemcpy(in, host.data(), sizeof(int) * n, hipMemcpyHostToDevice);
  sum_rows<<<n / kRows / 256, 256>>>(in, sums);
  hipMemcpy(host.data(), sums, sizeof(int) * n / 64, hipMemcpyDeviceToHost);
  for (int row = 0; row < n / 64; ++row)
    if (host[row] != 3 * 64) return 1;
}
