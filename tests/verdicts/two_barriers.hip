// One thread signals for its workgroup and one waits for its own, with no barrier and no release.
#include <hip/hip_runtime.h>

__global__ void send(int* data, int* flag) {
  data[threadIdx.x] = 1;
  if (threadIdx.x == 0) {
    atomicAdd_system(flag, 1);
  }
}

__device__ void await(int* flag) {
  while (__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM) == 0) {
  }
}

__global__ void receive(const int* data, int* flag, int* out) {
  if (threadIdx.x == 0) await(flag);  // The others go on.
  out[threadIdx.x] = data[threadIdx.x];
}

int main() {
  int* memory = nullptr;
  (void)hipHostMalloc(&memory, 512 * sizeof(int));
  memory[256] = 0;
  send<<<1, 128>>>(memory, memory + 256);
  (void)hipSetDevice(1);
  receive<<<1, 128>>>(memory, memory + 256, memory + 128);
}
