// Launches the kernel of matmul.py. Arguments: CODE_OBJECT LDS_BYTES.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

constexpr size_t kSize = 512;

int main(int /*argc*/, char** argv) {
  hipModule_t module = nullptr;
  hipFunction_t matmul = nullptr;
  hipModuleLoad(&module, argv[1]);
  hipModuleGetFunction(&matmul, module, "matmul");
  const std::vector<_Float16> twos(kSize * kSize, 2);
  std::vector<float> result(kSize * kSize);
  void* a = nullptr;
  void* b = nullptr;
  void* c = nullptr;
  for (void** input : {&a, &b}) {
    hipMalloc(input, sizeof(_Float16) * twos.size());
    hipMemcpy(*input, twos.data(), sizeof(_Float16) * twos.size(), hipMemcpyHostToDevice);
  }
  hipMalloc(&c, sizeof(float) * result.size());
  void* scratch = nullptr;
  void* arguments[] = {&a, &b, &c, &scratch, &scratch};
  hipModuleLaunchKernel(matmul, kSize / 64, kSize / 64, 1, 256, 1, 1, std::atoi(argv[2]), nullptr,
                        arguments, nullptr);
  hipMemcpy(result.data(), c, sizeof(float) * result.size(), hipMemcpyDeviceToHost);
  return std::all_of(result.begin(), result.end(), [](float one) { return one == 4 * kSize; }) ? 0
                                                                                               : 1;
}
