#include "signals.h"

__device__ int sent = 40;

__device__ void send(int* flag, bool releases) {
  if (releases) __threadfence();
  __hip_atomic_store(flag, ++sent, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
