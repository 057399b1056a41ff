// Runs product.co, and compares it with a plain loop.
#include <hip/hip_runtime.h>

#include <cassert>

int main() {
  constexpr int kSide = 32;
  constexpr size_t kCount = size_t{kSide} * kSide;
  _Float16* a = nullptr;
  _Float16* b = nullptr;
  float* c = nullptr;
  (void)hipMallocManaged(&a, kCount * sizeof *a);
  (void)hipMallocManaged(&b, kCount * sizeof *b);
  (void)hipMallocManaged(&c, (kCount + kSide) * sizeof *c);
  for (int i = 0; i < kSide * kSide; ++i) {
    a[i] = static_cast<_Float16>(i * i % 11 - 5);
    b[i] = static_cast<_Float16>(i * 5 % 7 - 3);
  }

  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  void* scratch = nullptr;
  void* arguments[] = {&a, &b, &c, &scratch, &scratch};
  (void)hipModuleLoad(&module, "product.co");
  (void)hipModuleGetFunction(&kernel, module, "product");
  (void)hipModuleLaunchKernel(kernel, 1, 1, 1, 256, 1, 1, 2048, nullptr, arguments, nullptr);
  (void)hipDeviceSynchronize();
  for (int i = 0; i < kSide * kSide; ++i) {
    float sum = 0;
    for (int k = 0; k < kSide; ++k)
      sum += static_cast<float>(a[i / kSide * kSide + k] * b[k * kSide + i % kSide]);
    assert(c[i] == sum);
    c[kCount + i / kSide] -= static_cast<float>(a[i]);
  }
  for (int row = 0; row < kSide; ++row) assert(c[kCount + row] == 0);
}
