// What checking costs in memory. Arguments: untouched, ints, bytes or transposed; and MiB of data.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <string>

constexpr int kThreads = 256;
constexpr size_t kColumns = 1024;

// With more than one row, neighbouring threads write a column.
template <class T>
__global__ void write(T* data, size_t rows) {
  const size_t i = size_t{blockIdx.x} * kThreads + threadIdx.x;
  data[rows == 1 ? i : i % rows * kColumns + i / rows] = 1;
}

template <class T>
__global__ void read(const T* data) {
  if (data[size_t{blockIdx.x} * kThreads + threadIdx.x] != 1) __builtin_trap();
}

template <class T>
bool write_and_read(size_t bytes, bool transposed) {
  const size_t count = bytes / sizeof(T);
  T* data = nullptr;
  if (hipMalloc(&data, bytes) != hipSuccess) return false;
  write<<<count / kThreads, kThreads>>>(data, transposed ? count / kColumns : 1);
  read<<<count / kThreads, kThreads>>>(data);
  return hipDeviceSynchronize() == hipSuccess;
}

bool allocate_on_each_gpu(size_t bytes) {
  for (int gpu = 0; gpu < 8; ++gpu) {
    void* heap = nullptr;
    if (hipSetDevice(gpu) != hipSuccess ||
        hipExtMallocWithFlags(&heap, bytes, hipDeviceMallocFinegrained) != hipSuccess)
      return false;
  }
  return true;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string mode = argv[1];
  const size_t bytes = std::strtoull(argv[2], nullptr, 10) << 20;
  if (mode == "untouched") return allocate_on_each_gpu(bytes) ? 0 : 1;
  if (mode == "bytes") return write_and_read<char>(bytes, false) ? 0 : 1;
  return write_and_read<int>(bytes, mode == "transposed") ? 0 : 1;
}
