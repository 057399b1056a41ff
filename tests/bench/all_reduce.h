// A one-shot all-reduce in which every thread is live at once.
#pragma once

#include <hip/hip_runtime.h>

constexpr int kThreads = 256, kMaxGpus = 8;

struct Peers {
  int* input[kMaxGpus];
  int* flags[kMaxGpus];  // [block][sender]
};

__device__ inline void meet_peers(const Peers& peers, int me, int gpus, int phase) {
  __syncthreads();
  if (threadIdx.x < gpus) {
    const int slot = blockIdx.x * kMaxGpus;
    __hip_atomic_store(peers.flags[threadIdx.x] + slot + me, phase, __ATOMIC_RELEASE,
                       __HIP_MEMORY_SCOPE_SYSTEM);
    while (__hip_atomic_load(peers.flags[me] + slot + threadIdx.x, __ATOMIC_ACQUIRE,
                             __HIP_MEMORY_SCOPE_SYSTEM) < phase) {
    }
  }
  __syncthreads();
}

static __global__ void all_reduce(Peers peers, int* output, int me, int gpus, int rounds) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  for (int round = 1; round <= rounds; ++round) {
    peers.input[me][i] = i + round;
    meet_peers(peers, me, gpus, 2 * round - 1);
    int sum = 0;
    for (int gpu = 0; gpu < gpus; ++gpu) sum += peers.input[gpu][i];
    output[i] = sum;
    meet_peers(peers, me, gpus, 2 * round);
  }
}
