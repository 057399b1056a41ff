// Built for a real GPU, as ROCm's libraries are.
#include <hip/hip_runtime.h>

__global__ void fill(int* word) { *word = 1; }

extern "C" int prebuilt_allocate(int** word) { return hipMalloc(word, sizeof(int)); }
extern "C" void prebuilt_launch(int* word) { fill<<<1, 1>>>(word); }
extern "C" int prebuilt_texture() { return hipDestroyTextureObject({}); }
