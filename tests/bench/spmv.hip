// Gathers: a sparse matrix with N rows (default 256 Ki) of 4 to 19 entries, times a vector.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <vector>

__global__ void spmv(const int* first, const int* column, const float* x, float* y, int n) {
  const int row = blockIdx.x * 256 + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int k = first[row]; k < first[row + 1]; ++k) sum += x[column[k]];
  y[row] = sum;
}

template <class T>
T* upload(const std::vector<T>& host) {
  T* device;
  hipMalloc(&device, sizeof(T) * host.size());
  hipMemcpy(device, host.data(), sizeof(T) * host.size(), hipMemcpyHostToDevice);
  return device;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 18;
  std::vector<int> first{0}, column;
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < 4 + row * 7 % 16; ++k)
      column.push_back((column.size() * 2654435761u >> 7) % n);
    first.push_back(column.size());
  }
  std::vector<float> result(n);
  float* y = upload(result);
  const int *rows = upload(first), *columns = upload(column);
  const float* x = upload(std::vector<float>(n, 1));
  hipLaunchKernelGGL(spmv, dim3((n + 255) / 256), dim3(256), 0, 0, rows, columns, x, y, n);
  hipMemcpy(result.data(), y, sizeof(float) * n, hipMemcpyDeviceToHost);
  for (int row = 0; row < n; ++row)
    if (result[row] != first[row + 1] - first[row]) return 1;
}
