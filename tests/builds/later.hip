// Passes only with headers that call themselves HIP 6.2.7, and a default stream for each thread.
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstring>

extern "C" hipError_t later_properties(void* properties,
                                       int gpu) asm("hipGetDevicePropertiesR0600");

__global__ void set(int* word) { *word = 1; }

// The first member, whose name has changed.
int type_in(const hipPointerAttribute_t& attributes) {
  int type = 0;
  std::memcpy(&type, &attributes, sizeof type);
  return type;
}

int main() {
  int version = 0;
  int* word = nullptr;
  hipPointerAttribute_t attributes{};
  assert(hipRuntimeGetVersion(&version) == hipSuccess && version == 60'200'007);
  assert(hipMalloc(&word, sizeof(int)) == hipSuccess);
  assert(hipPointerGetAttributes(&attributes, word) == hipSuccess && type_in(attributes) == 2);
  assert(hipPointerGetAttributes(&attributes, &version) == hipSuccess && type_in(attributes) == 0);

  // warpSize, multiProcessorCount and gcnArchName, where HIP 6 has them.
  int properties[368];
  assert(later_properties(properties, 0) == hipSuccess);
  assert(properties[77] == 64 && properties[97] == 304 &&
         std::memcmp(properties + 290, "gfx942", 6) == 0);

  // The null stream would not be waited for.
  set<<<1, 1>>>(word);
  assert(hipStreamSynchronize(hipStreamPerThread) == hipSuccess && *word == 1);
}
