// Passes only with headers that call themselves HIP 6.2.7, and a default stream for each thread.
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstring>

extern "C" hipError_t hipGetDevicePropertiesR0600(void* properties, int gpu);

__global__ void set(int* word) { *word = 1; }

int main() {
  int version = 0;
  int* word = nullptr;
  hipPointerAttribute_t attributes{};
  assert(hipRuntimeGetVersion(&version) == hipSuccess && version == 60'200'007);
  assert(hipMalloc(&word, sizeof(int)) == hipSuccess);
  assert(hipPointerGetAttributes(&attributes, word) == hipSuccess && attributes.memoryType == 2);
  assert(hipPointerGetAttributes(&attributes, &version) == hipSuccess &&
         attributes.memoryType == 0);

  // warpSize, multiProcessorCount and gcnArchName, where HIP 6 has them.
  int properties[368];
  assert(hipGetDevicePropertiesR0600(properties, 0) == hipSuccess);
  assert(properties[77] == 64 && properties[97] == 304 &&
         std::memcmp(properties + 290, "gfx942", 6) == 0);

  // The null stream would not be waited for.
  set<<<1, 1>>>(word);
  assert(hipStreamSynchronize(hipStreamPerThread) == hipSuccess && *word == 1);
}
