// Protocols with a race that their author accepts, each with and without a second bug.
// suppressing_test.cpp has the suppressions.
#include "../programs/cases.h"

namespace {

__device__ void relaxed_barrier(int* flags, int gpu, int round) {
  post<kRelaxed>(flags + gpu, round);
  await<kRelaxed>(flags + 1 - gpu, round);
}

void exchange(bool waits_for_the_reader) {
  int* words = zeros(6);
  for (int gpu = 0; gpu < 2; ++gpu) {
    launch(gpu, 1, 1, [=] __device__ {
      for (int round = 1; round < 5; round += 2) {
        words[2 + gpu] = round;
        relaxed_barrier(words, gpu, round);
        words[4 + gpu] = words[3 - gpu];
        if (waits_for_the_reader) relaxed_barrier(words, gpu, round + 1);
      }
    });
  }
}

__device__ void narrow_signal(int* flag) { post<kRelease, kAgent>(flag); }

void hand_over(bool gathers_first) {
  int* words = zeros(130);
  launch(0, 1, 128, [=] __device__ {
    words[threadIdx.x] = 1;
    if (gathers_first) __syncthreads();
    if (threadIdx.x == 0) narrow_signal(words + 128);
  });
  launch(1, 1, 1, [=] __device__ {
    await(words + 128);
    words[129] = words[0] + words[127];
  });
}

__device__ void relaxed_wait(int* count, int wanted) { await<kRelaxed>(count, wanted); }

void gather(int arrivals) {
  int* words = zeros(4);
  launch(0, 2, 1, [=] __device__ {
    words[blockIdx.x] = 1;
    __atomic_fetch_add(words + 2, 1, kRelease);
  });
  launch(1, 1, 1, [=] __device__ {
    relaxed_wait(words + 2, arrivals);
    words[3] = words[0] + words[1];
  });
}

}  // namespace

CASE(exchange_right, "") { exchange(true); }
CASE(exchange_wrong, "") { exchange(false); }
CASE(hand_over_right, "") { hand_over(true); }
CASE(hand_over_wrong, "") { hand_over(false); }
CASE(gather_right, "") { gather(2); }
CASE(gather_wrong, "") { gather(1); }
