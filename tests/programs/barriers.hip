// Barriers that all threads reach, and barriers that some do not.
#include "cases.h"

__device__ void meet() { __syncthreads(); }

CASE(wavefronts_in_two_branches, "barrier-divergence/different-barriers") {
  int* out = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    if (threadIdx.x < 64) {
      out[threadIdx.x] = 1;
      __syncthreads();  // <- wavefronts_in_two_branches
    } else {
      __syncthreads();  // <- wavefronts_in_two_branches
    }
  });
}

CASE(one_barrier_by_two_calls, "barrier-divergence/different-barriers") {
  launch(0, 1, 128, [] __device__ {
    if (threadIdx.x < 64) meet();
    if (threadIdx.x >= 64) meet();
  });
}

CASE(bare_barriers_match, "clean") {
  launch(0, 1, 128, [] __device__ {
    if (threadIdx.x < 64) __builtin_amdgcn_s_barrier();
    if (threadIdx.x >= 64) asm volatile("s_waitcnt lgkmcnt(0)\n s_barrier" ::: "memory");
  });
}

__device__ void meet_by_hand() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

CASE(fenced_bare_barriers_match, "clean") {
  int* data = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    if (threadIdx.x < 64) {
      data[threadIdx.x] = 1;
      meet_by_hand();
    } else {
      meet_by_hand();
      data[threadIdx.x] = data[threadIdx.x - 64];
    }
  });
}

CASE(lanes_go_round, "barrier-divergence/barrier-skipped") {
  int* out = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    if (threadIdx.x < 32) __syncthreads();  // <- lanes_go_round
    out[threadIdx.x] = 1;
  });
}

CASE(lanes_continue_round, "barrier-divergence/barrier-skipped") {
  launch(0, 1, 64, [] __device__ {
    for (unsigned i = 0; i < 4; ++i) {
      if (threadIdx.x == i) continue;
      __syncthreads();  // <- lanes_continue_round
    }
  });
}

CASE(ragged_loop_then_work, "barrier-divergence/barrier-skipped") {
  int* out = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    for (unsigned i = threadIdx.x; i < 100; i += 64) __syncthreads();  // <- ragged_loop_then_work
    out[threadIdx.x] = 1;
  });
}

CASE(ragged_loop_then_return, "clean") {
  int* out = zeros(100);
  launch(0, 1, 64, [=] __device__ {
    for (unsigned i = threadIdx.x; i < 100; i += 64) {
      __syncthreads();
      out[i] = 1;
    }
  });
}

CASE(work_then_early_return, "clean") {
  int* out = zeros(129);
  launch(0, 1, 128, [=] __device__ {
    if (threadIdx.x >= 40) {
      atomicAdd(&out[128], 1);
      return;
    }
    out[threadIdx.x] = 1;
    __syncthreads();
    out[64 + threadIdx.x] = out[39 - threadIdx.x];
  });
}

CASE(barrier_in_a_uniform_branch, "clean") {
  int* out = zeros(256);
  launch(0, 2, 128, [=] __device__ {
    for (unsigned i = 0; i < 3; ++i) {
      if (blockIdx.x == i % 2) __syncthreads();
      out[blockIdx.x * 128 + threadIdx.x] += 1;
    }
  });
}

CASE(divergence_before_a_barrier, "clean") {
  int* out = zeros(100);
  launch(0, 1, 100, [=] __device__ {
    for (int round = 0; round < 3; ++round) {
      for (unsigned i = 0; i < threadIdx.x % 5; ++i) atomicAdd(&out[threadIdx.x], 1);
      __syncthreads();
    }
  });
  finish_all();
  assert(out[99] == 12);
}

CASE(reducing_barriers, "clean") {
  launch(0, 1, 200, [] __device__ {
    assert(__syncthreads_count(threadIdx.x % 2) == 100);
    assert(__syncthreads_or(threadIdx.x == 199) && !__syncthreads_or(0));
    assert(__syncthreads_and(1) && !__syncthreads_and(threadIdx.x != 70));
  });
}
