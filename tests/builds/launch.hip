#include <cassert>

#include "signals.h"

namespace {

__global__ void pair(int* data, int* flag, bool releases) {
  if (blockIdx.x == 0) {
    *data = 1;
    return send(flag, releases);
  }
  while (__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) != 41) {
  }
  assert(*data == 1);
}

}  // namespace

void launch_pair(int* data, int* flag, bool releases) { pair<<<2, 1>>>(data, flag, releases); }
