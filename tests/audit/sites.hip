// Each marked line says what an audit must find: "needed", or the weakest form without a failure.
#include <hip/hip_runtime.h>

constexpr int kSystem = __HIP_MEMORY_SCOPE_SYSTEM;
constexpr int kAgent = __HIP_MEMORY_SCOPE_AGENT;

struct Words {
  int data[128];
  int flag;
  int lock;
  int sum;
  int count;
  int x;
  int y;
  int saw[2];
  volatile int progress;
};

__device__ void meet() {
  __syncthreads();  // audit: needed | removed, but not for all
}

#define SWAP(slots, value)              \
  (slots)[threadIdx.x] = value;         \
  __syncthreads();                      \
  (value) = (slots)[127 - threadIdx.x]; \
  __syncthreads()

__global__ void swap(Words* words) {
  __shared__ int slots[128];
  SWAP(slots, words->data[threadIdx.x]);  // audit: needed | removed
}

// Both workgroups are on one GPU.
__global__ void message(Words* words) {
  if (blockIdx.x == 0) {
    meet();
    words->data[threadIdx.x] = 1;
    meet();
    if (threadIdx.x != 0) return;
    // Either of the next two releases the data.
    __threadfence_system();  // audit: removed
    // audit below: relaxed store, agent scope
    __hip_atomic_store(&words->flag, 1, __ATOMIC_SEQ_CST, kSystem);
    words->progress = 1;  // audit: no-weaker-form
  } else if (threadIdx.x == 0) {
    // audit below: needed
    while (__hip_atomic_load(&words->flag, __ATOMIC_ACQUIRE, kAgent) == 0) {
    }
    words->sum = words->data[127];
  }
}

__global__ void locked(Words* words) {
  int free = 0;
  // audit below: acquire compare-and-swap (relaxed on failure), agent scope
  while (!__hip_atomic_compare_exchange_strong(&words->lock, &free, 1, __ATOMIC_ACQ_REL,
                                               __ATOMIC_ACQUIRE, kAgent))
    free = 0;
  ++words->sum;
  __hip_atomic_store(&words->lock, 0, __ATOMIC_RELEASE, kAgent);  // audit: needed
  atomicAdd(&words->count, 1);                                    // audit: needed
}

// Nothing races here. Only the result shows what the fence is for.
__global__ void dekker(Words* words) {
  int* own = blockIdx.x == 0 ? &words->x : &words->y;
  int* other = blockIdx.x == 0 ? &words->y : &words->x;
  __hip_atomic_store(own, 1, __ATOMIC_RELAXED, kAgent);  // audit: needed
  __threadfence();                                       // audit: needed
  // audit below: needed
  words->saw[blockIdx.x] = __hip_atomic_load(other, __ATOMIC_RELAXED, kAgent);
}

int main(int argc, char**) {
  Words* words = nullptr;
  if (hipHostMalloc(&words, sizeof(Words)) != hipSuccess) return 2;
  memset(static_cast<void*>(words), 0, sizeof(Words));
  message<<<2, 128>>>(words);
  swap<<<1, 128>>>(words);
  locked<<<3, 1>>>(words);
  dekker<<<2, 1>>>(words);
  if (argc > 1) words->sum = 0;  // With an argument, the program has a race.
  if (hipDeviceSynchronize() != hipSuccess) return 2;
  return words->saw[0] + words->saw[1] == 0 ? 1 : 0;
}
