// Races whose likeliest-looking cause is the wrong one.
#include "cases.h"

CASE(ballot_in_32_bits, "race/same-address") {
  int* slots = zeros(128);
  launch(0, 1, 64, [=] __device__ {
    for (int round = 0; round < 2; ++round) {
      const auto votes = static_cast<unsigned>(__ballot(1));
      slots[64 * round + __popc(votes & ((1ULL << threadIdx.x) - 1))] =
          static_cast<int>(threadIdx.x);
    }
  });
}

CASE(plain_increment_of_one_bin, "race/same-address") {
  int* bins = zeros(2);
  launch(0, 1, 64, [=] __device__ { bins[threadIdx.x % 2] += 1; });
}

CASE(first_lanes_write_one_result, "race/same-address") {
  int* result = zeros();
  launch(0, 1, 128, [=] __device__ {
    if (threadIdx.x % 64 == 0) *result = static_cast<int>(threadIdx.x);
  });
}

CASE(all_threads_write_one_word_again_and_again, "race/same-address") {
  int* word = zeros();
  launch(0, 1, 256, [=] __device__ {
    for (int round = 0; round < 10; ++round) *word = threadIdx.x + round;
  });
}

CASE(all_lanes_write_one_volatile, "race/same-address") {
  volatile unsigned* word = zeros<unsigned>();
  launch(0, 1, 64, [=] __device__ { *word = threadIdx.x; });
}

CASE(one_statement_in_different_rounds, "race/missing-barrier") {
  int* ring = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    for (int round = 0; round < 2; ++round) ring[(threadIdx.x + round) % 64] = round;
  });
}

CASE(synchronises_the_other_gpu, "race/synchronized-other-gpu") {
  int* results = zeros(2);
  for (int gpu = 0; gpu < 2; ++gpu) launch(gpu, 1, 1, [=] __device__ { results[gpu] = 1; });
  (void)hipDeviceSynchronize();  // <- synchronises_the_other_gpu!
  results[0] = 2;
}

CASE(synchronises_too_early, "race/missing-host-dependency") {
  int* result = zeros();
  launch(0, 1, 1, [=] __device__ { *result = 1; });
  *result = 2;
  (void)hipSetDevice(1);
  (void)hipDeviceSynchronize();
}

CASE(waiter_resets_a_relaxed_flag, "race/missing-release") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { post<kRelaxed>(flag); });
  launch(1, 1, 1, [=] __device__ {
    await<kRelaxed>(flag);
    *flag = 0;
  });
}

CASE(waiter_resets_a_volatile_flag, "race/missing-release") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { *static_cast<volatile int*>(flag) = 1; });
  launch(1, 1, 1, [=] __device__ {
    while (*static_cast<volatile int*>(flag) == 0) {
    }
    *flag = 0;
  });
}

CASE(copy_as_a_signal, "race/plain-flag") {
  static const int kOne = 1;
  int* flag = zeros();
  launch(1, 1, 1, [=] __device__ { await(flag); });
  (void)hipSetDevice(0);
  (void)hipMemcpyAsync(flag, &kOne, sizeof kOne, hipMemcpyHostToDevice);
  finish_all();
}

CASE(lock_released_by_a_plain_store, "race/plain-flag") {
  int* words = zeros(2);
  launch(0, 3, 1, [=] __device__ {
    while (atomicCAS(words, 0, 1) != 0) {
    }
    __threadfence();
    ++words[1];
    __threadfence();
    words[0] = 0;  // <- lock_released_by_a_plain_store
  });
}

CASE(every_writer_sets_the_flag, "race/no-barrier-before-signal") {
  int* words = zeros(3);
  launch(1, 1, 2, [=] __device__ {
    words[threadIdx.x] = 1;
    post(words + 2);  // <- every_writer_sets_the_flag
  });
  launch(0, 1, 1, [=] __device__ {
    await(words + 2);
    assert(words[0] + words[1] == 2);
  });
}

CASE(wait_that_fails_to_swap, "race/missing-acquire") {
  int* words = zeros(3);
  launch(0, 1, 1, [=] __device__ {
    words[1] = 1;
    post(words);
  });
  launch(1, 1, 1, [=] __device__ {
    for (int zero = 0; __hip_atomic_compare_exchange_strong(words, &zero, 0, __ATOMIC_ACQ_REL,
                                                            kRelaxed, kAgent);) {
    }
    words[2] = words[1];
  });
}

__device__ void store_through(int* word, int value) {
  asm volatile("global_store_dword %0, %1, off sc0 sc1\ns_waitcnt vmcnt(0)" ::"v"(word), "v"(value)
               : "memory");
}

CASE(written_through_without_a_barrier, "race/no-barrier-before-signal") {
  int* data = zeros(256);
  int* flag = zeros();
  launch(0, 1, 128, [=] __device__ {
    store_through(data + threadIdx.x, 1);
    if (threadIdx.x == 0) post(flag);  // <- written_through_without_a_barrier!
  });
  launch(1, 1, 128, [=] __device__ {
    await(flag);
    data[128 + threadIdx.x] = static_cast<volatile int*>(data)[threadIdx.x];
  });
}

CASE(race_on_a_loop_condition, "race/missing-barrier") {
  int* next = zeros();
  launch(0, 1, 128, [=] __device__ {
    __shared__ int ticket;
    if (threadIdx.x == 0) ticket = 0;
    __syncthreads();
    while (ticket < 3) {  // <- race_on_a_loop_condition
      if (ticket == 1) __syncthreads();
      if (threadIdx.x == 0) ticket = atomicAdd(next, 1) + 1;
      __syncthreads();
    }
  });
}

void handshake() {
  int* flag = zeros();
  launch(0, 2, 1, [=] __device__ { blockIdx.x == 0 ? post(flag) : await(flag); });
}

CASE(handshake_before_a_race_in_a_workgroup, "race/missing-barrier") {
  int* words = zeros(3);
  handshake();
  launch(0, 1, 2, [=] __device__ {
    if (threadIdx.x == 0) words[2] = 1;
    words[threadIdx.x] = words[2];
  });
}

CASE(handshake_before_a_race_between_workgroups, "race/no-synchronization") {
  int* words = zeros(3);
  handshake();
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 0) words[2] = 1;
    words[blockIdx.x] = words[2];
  });
}

CASE(neighbours_in_two_workgroups, "race/no-synchronization") {
  int* cells = zeros(256);
  int* out = zeros(256);
  launch(0, 2, 128, [=] __device__ {
    const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
    cells[own] = 1;
    out[own] = cells[(own + 64) % 256];
  });
}

CASE(second_flag_is_not_awaited, "race/signal-not-awaited") {
  int* data = zeros(4);
  int* flags = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    data[0] = 1;
    post(flags);
    data[1] = 2;
    post(flags + 1);  // <- second_flag_is_not_awaited
  });
  launch(1, 1, 1, [=] __device__ {
    await(flags);
    data[2] = data[0];
    data[3] = data[1];
  });
}

CASE(taken_flag_is_reset_and_is_no_lock, "race/missing-release") {
  int* flag = zeros();
  launch(1, 1, 1, [=] __device__ { post<kRelaxed>(flag); });
  launch(0, 1, 1, [=] __device__ {
    for (int full = 1;
         !__hip_atomic_compare_exchange_strong(flag, &full, 0, kAcquire, kAcquire, kSystem);)
      full = 1;
    *flag = 0;
  });
}
