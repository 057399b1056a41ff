// Races, and what gfx942's caches and compiler make of them.
#include "cases.h"

constexpr int kThreads = 128;

int* uncached_zeros(size_t count) {
  (void)zeros();
  void* memory = nullptr;
  (void)hipExtMallocWithFlags(&memory, count * sizeof(int), hipDeviceMallocUncached);
  (void)hipMemset(memory, 0, count * sizeof(int));
  finish_all();
  return static_cast<int*>(memory);
}

const auto kNothing = [] __device__ { asm volatile("" ::: "memory"); };
const auto kWait = [] __device__ { asm volatile("s_waitcnt vmcnt(0)" ::: "memory"); };
const auto kPlain = [] __device__(const int* word) { return *word; };
const auto kNontemporal = [] __device__(const int* word) {
  return __builtin_nontemporal_load(word);
};

// GPU 1 fills the inbox of GPU 0, `step` words further on in each round. The reader never acquires.
template <int Order = kRelaxed, class BeforeFlag, class Load>
void send(int* inbox, int rounds, int step, BeforeFlag before_flag, Load load,
          int words = kThreads) {
  int* ready = zeros();
  int* used = zeros();
  launch(1, 1, words, [=] __device__ {
    for (int round = 0; round < rounds; ++round) {
      inbox[round * step + threadIdx.x] = round + 1;
      before_flag();
      __syncthreads();
      if (threadIdx.x == 0) {
        post<Order>(ready, round + 1);
        await(used, round + 1);
      }
      __syncthreads();
    }
  });
  launch(0, 1, words, [=] __device__ {
    for (int round = 0; round < rounds; ++round) {
      if (threadIdx.x == 0) await<kRelaxed>(ready, round + 1);
      __syncthreads();
      assert(load(inbox + round * step + threadIdx.x) == round + 1);
      __syncthreads();
      if (threadIdx.x == 0) post(used, round + 1);
    }
  });
  finish_all();
}

CASE(stores_stay_in_l2, "race hardware=can-fail/dirty!") {
  send(zeros(kThreads), 1, 0, kWait, kPlain);
}
CASE(flag_overtakes_stores, "race hardware=can-fail/in-flight!") {
  send(uncached_zeros(kThreads), 1, 0, kNothing, kPlain);
}
CASE(every_wavefront_waits, "race hardware=holds/SPX/ACK/COLD") {
  send(uncached_zeros(kThreads), 1, 0, kWait, kPlain);
}
CASE(only_one_wavefront_waits, "race hardware=can-fail/in-flight!") {
  const auto first_waits = [] __device__ {
    if (threadIdx.x == 0) asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
  };
  send(uncached_zeros(kThreads), 1, 0, first_waits, kPlain);
}
CASE(wait_that_never_runs, "race hardware=can-fail/in-flight!") {
  const auto never_waits = [] __device__ {
    if (gridDim.x == 2) asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
  };
  send(uncached_zeros(kThreads), 1, 0, never_waits, kPlain);
}
CASE(fresh_lines_in_each_round, "race hardware=holds/SPX/FLUSH/COLD") {
  send<kRelease>(zeros(2 * kThreads), 2, kThreads, kNothing, kPlain);
}
CASE(inbox_is_reused, "race hardware=can-fail/stale-line!") {
  send<kRelease>(zeros(kThreads), 2, 0, kNothing, kPlain);
}
CASE(slots_share_a_line, "race hardware=can-fail/stale-line!") {
  send<kRelease>(zeros(2 * kThreads), 2, 120, kNothing, kPlain, 120);
}
CASE(nontemporal_loads_miss_l1, "race hardware=holds/SPX/FLUSH/CODE") {
  send<kRelease>(zeros(kThreads), 2, 0, kNothing, kNontemporal);
}
CASE(managed_inbox, "race hardware=unknown/managed-memory") {
  int* inbox = nullptr;
  (void)hipMallocManaged(&inbox, kThreads * sizeof(int));
  send<kRelease>(inbox, 1, 0, kNothing, kPlain);
}

CASE(narrow_store_of_flag, "race hardware=can-fail/dirty") {
  int* flag = zeros();
  launch(1, 1, 1, [=] __device__ { post<kRelaxed, __HIP_MEMORY_SCOPE_WORKGROUP>(flag); });
  launch(0, 1, 1, [=] __device__ { await<kRelaxed>(flag); });
}
CASE(narrow_poll_of_flag, "race hardware=can-fail/stale-flag") {
  int* flag = zeros();
  launch(1, 1, 1, [=] __device__ { post<kRelaxed>(flag); });
  launch(0, 1, 1, [=] __device__ { await<kRelaxed, __HIP_MEMORY_SCOPE_WORKGROUP>(flag); });
}
CASE(flag_is_reset_after_the_poll, "race hardware=holds/SPX/ACK") {
  int* flag = zeros();
  launch(1, 1, 1, [=] __device__ { post<kRelaxed>(flag); });
  launch(0, 1, 1, [=] __device__ {
    await<kRelaxed>(flag);
    *flag = 0;
  });
}
CASE(last_workgroup_resets_the_count, "race hardware=holds/SPX/ACK") {
  int* count = zeros();
  launch(0, 8, 1, [=] __device__ {
    if (atomicAdd(count, 1) == 7) *count = 0;
  });
}
CASE(last_workgroup_by_increment, "race hardware=holds/SPX/FLUSH/CODE") {
  int* parts = zeros(4);
  auto* count = zeros<unsigned>();
  launch(0, 4, 1, [=] __device__ {
    parts[blockIdx.x] = 1;
    __threadfence();
    if (atomicInc(count, 4) != 3) return;
    kNothing();
    for (int part = 0; part < 4; ++part) assert(kNontemporal(parts + part + threadIdx.x) == 1);
  });
}
CASE(every_lane_stores_the_flag, "race hardware=holds/SPX/FLUSH/COLD") {
  int* data = zeros(64);
  int* flag = zeros();
  launch(1, 1, 64, [=] __device__ {
    data[threadIdx.x] = 1;
    __syncthreads();
    post(flag);
  });
  launch(0, 1, 64, [=] __device__ {
    await<kRelaxed>(flag);
    kNothing();
    assert(data[threadIdx.x] == 1);
  });
}
CASE(another_wavefront_signals, "race hardware=can-fail/in-flight!") {
  int* data = uncached_zeros(1);
  int* flag = zeros();
  launch(1, 1, kThreads, [=] __device__ {
    __shared__ int done;
    if (threadIdx.x == 0) done = 0;
    __syncthreads();
    if (__builtin_amdgcn_readfirstlane(threadIdx.x / 64) == 0) {
      if (threadIdx.x != 0) return;
      *data = 1;
      post<kRelease, __HIP_MEMORY_SCOPE_WORKGROUP>(&done);
    } else if (threadIdx.x == 64) {
      await<kAcquire, __HIP_MEMORY_SCOPE_WORKGROUP>(&done);
      post<kRelaxed>(flag);
    }
  });
  launch(0, 1, 1, [=] __device__ {
    await(flag);
    assert(*data == 1);
  });
}
CASE(volatile_lds_and_a_bare_barrier, "race hardware=can-fail/in-flight") {
  int* out = zeros(kThreads);
  launch(0, 1, kThreads, [=] __device__ {
    __shared__ volatile int tile[kThreads];
    tile[threadIdx.x] = 1;
    __builtin_amdgcn_s_barrier();
    out[threadIdx.x] = tile[threadIdx.x ^ 64];
  });
}
CASE(agent_updates_across_gpus, "race hardware=unknown/agent-update") {
  int* count = zeros();
  for (const int gpu : {0, 1}) launch(gpu, 1, 1, [=] __device__ { atomicAdd(count, 1); });
}
CASE(equal_stores, "race hardware=holds/SPX") {
  int* changed = zeros();
  launch(0, 4, kThreads, [=] __device__ { *changed = 1; });
}
CASE(different_stores, "race hardware=can-fail/unordered") {
  int* winner = zeros();
  launch(0, 4, 1, [=] __device__ { *winner = blockIdx.x; });
}

// These have several findings, so tests/end_to_end/judge_test.cpp checks them.
void signal_by_plain_store() {
  int* data = uncached_zeros(1);
  int* flag = uncached_zeros(1);
  launch(1, 1, 1, [=] __device__ {
    *data = 1;
    __threadfence_block();
    __builtin_nontemporal_store(1, flag);
  });
  launch(0, 1, 1, [=] __device__ {
    await(flag);
    assert(*data == 1);
  });
}
void clear_what_was_polled() {
  int* word = uncached_zeros(1);
  launch(1, 1, 1, [=] __device__ { __builtin_nontemporal_store(7, word); });
  launch(0, 1, 1, [=] __device__ {
    while (kNontemporal(word + threadIdx.x) == 0) kNothing();
    *word = 0;
  });
}
const bool kHasPlainSignal = cases().emplace("signal_by_plain_store", signal_by_plain_store).second;
const bool kHasClearing = cases().emplace("clear_what_was_polled", clear_what_was_polled).second;
const bool kHasAllVerdicts = cases()
                                 .emplace("all_verdicts",
                                          [] {
                                            equal_stores();
                                            agent_updates_across_gpus();
                                            different_stores();
                                          })
                                 .second;

// As in RCCL's LL128: the last of every few lanes has the flag, and the poll may give up.
template <int Lanes>
void send_packets() {
  auto* packets = reinterpret_cast<uint64_t*>(uncached_zeros(size_t{4} * 64));
  launch(1, 1, 64, [=] __device__ {
    for (size_t half = 0; half < 2; ++half)
      __builtin_nontemporal_store(uint64_t{1}, packets + half * 64 + threadIdx.x);
  });
  launch(0, 1, 64, [=] __device__ {
    bool is_missing = true;
    for (uint64_t spins = 0; __any(is_missing) != 0 && spins < UINT64_MAX; ++spins) {
      kNothing();
      is_missing = false;
      for (size_t half = 0; half < 2; ++half) {
        const uint64_t seen = __builtin_nontemporal_load(packets + half * 64 + threadIdx.x);
        is_missing |= threadIdx.x % Lanes == Lanes - 1 && seen == 0;
      }
    }
  });
}

CASE(a_flag_for_64_bytes, "race hardware=holds/SPX/WHOLE64/CODE") { send_packets<8>(); }
CASE(a_flag_for_128_bytes, "race hardware=can-fail/torn") { send_packets<16>(); }
CASE(packet_in_two_stores, "race hardware=can-fail/torn") {
  int* packet = uncached_zeros(2);
  launch(1, 1, 1, [=] __device__ {
    for (int half = 1; half >= 0; --half) {
      __builtin_nontemporal_store(1, packet + half);
      kWait();
    }
  });
  launch(0, 1, 1, [=] __device__ {
    while (__hip_atomic_load(reinterpret_cast<uint64_t*>(packet), kRelaxed, kSystem) >> 32 == 0) {
    }
  });
}
CASE(poll_that_the_compiler_hoists, "race hardware=unknown/no-code") {
  int* flag = uncached_zeros(2);
  launch(1, 1, 1, [=] __device__ { post<kRelaxed>(flag); });
  launch(0, 1, 1, [=] __device__ {
    int polls = 0;
    while (__builtin_nontemporal_load(flag + threadIdx.x) == 0 && polls < 1000) ++polls;
    flag[1] = polls;
  });
}

// Two GPUs read each other's input between relaxed barriers, and then fill it again.
void exchange_inputs(bool has_exit_barrier) {
  const std::array inputs{zeros(kThreads), zeros(kThreads)};
  const std::array outputs{zeros(kThreads), zeros(kThreads)};
  int* flags = uncached_zeros(2);
  for (int round = 1; round <= 2; ++round) {
    for (const int gpu : {0, 1}) {
      const auto meet = [=] __device__(int step) {
        __syncthreads();
        if (threadIdx.x == 0) {
          post<kRelaxed>(flags + 1 - gpu, step);
          await<kRelaxed>(flags + gpu, step);
        }
        __syncthreads();
      };
      int* own = inputs[gpu];
      const int* peers = inputs[1 - gpu];
      int* output = outputs[gpu];
      launch(gpu, 1, kThreads, [=] __device__ { own[threadIdx.x] = round; });
      launch(gpu, 1, kThreads, [=] __device__ {
        meet(2 * round - 1);
        output[threadIdx.x] = peers[threadIdx.x];
        if (has_exit_barrier) meet(2 * round);
      });
    }
  }
  finish_all();
}

CASE(relaxed_barriers, "race hardware=holds/SPX/BOUNDARY/COLD/CODE") { exchange_inputs(true); }
// The first occurrence of this race holds, and its fix would not help.
CASE(no_exit_barrier, "race/buffer-reused-too-early hardware=can-fail/unordered") {
  exchange_inputs(false);
}

__global__ void scale_twice(const int* __restrict__ factor, int* ready, int* used, int* out) {
  for (int round = 1; round <= 2; ++round) {
    await(ready, round);
    out[round] = *factor;  // <- uniform_read_through_restrict
    post(used, round);
  }
}

__global__ void scale_twice_unrestricted(const int* factor, int* ready, int* used, int* out) {
  for (int round = 1; round <= 2; ++round) {
    await(ready, round);
    out[round] = *factor;
    post(used, round);
  }
}

void publish_factors(void (*reader)(const int*, int*, int*, int*)) {
  int* factor = zeros();
  int* ready = zeros();
  int* used = zeros();
  int* out = zeros(3);
  launch(1, 1, 1, [=] __device__ {
    for (int round = 1; round <= 2; ++round) {
      *factor = round;  // <- uniform_read_through_restrict
      post(ready, round);
      await(used, round);
    }
  });
  (void)hipSetDevice(0);
  reader<<<1, 1>>>(factor, ready, used, out);
  finish_all();
}

CASE(uniform_read_through_restrict, "race/read-as-constant hardware=can-fail/compiler") {
  publish_factors(scale_twice);
}
CASE(uniform_read_without_restrict, "clean") { publish_factors(scale_twice_unrestricted); }

// The first round does not wait, and another load through the same pointer stays in the loop.
__global__ void add_in_rounds(const int* __restrict__ in, int* flags, int* __restrict__ out,
                              int rounds) {
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) await(flags, round);
    const int first = in[threadIdx.x];  // <- read_is_hoisted_from_its_loop
    out[round] = first + in[1 + round + threadIdx.x];
    post(flags + 1, round + 1);
  }
}

void add_while_written(int word) {
  int* in = zeros(8);
  int* flags = zeros(2);
  int* out = zeros(2);
  launch(1, 1, 1, [=] __device__ {
    await(flags + 1);
    in[word] = 1;  // <- read_is_hoisted_from_its_loop
    post(flags);
  });
  (void)hipSetDevice(0);
  add_in_rounds<<<1, 1>>>(in, flags, out, 2);
  finish_all();
}

CASE(read_is_hoisted_from_its_loop, "race/read-as-constant") { add_while_written(0); }
CASE(read_stays_in_its_loop, "clean") { add_while_written(2); }

// One load is unused, the last step has none, and one is hoisted only as far as the first barrier.
__global__ void scan(int* __restrict__ sums, int* __restrict__ factors, int rounds) {
  sums[threadIdx.x] = factors[threadIdx.x] = 1;
  __syncthreads();
  [[maybe_unused]] const int unused = sums[threadIdx.x ^ 64];
#pragma unroll
  for (unsigned step = 1; step <= kThreads; step *= 2) {
    __syncthreads();
    const int left = threadIdx.x >= step && step < kThreads ? sums[threadIdx.x - step] : 0;
    __syncthreads();
    sums[threadIdx.x] += left;
  }
  for (int round = 0; round < rounds; ++round) {
    sums[threadIdx.x] *= factors[threadIdx.x ^ 64];
    __syncthreads();
  }
}

CASE(restrict_within_a_workgroup, "clean") {
  scan<<<1, kThreads>>>(zeros(kThreads), zeros(kThreads), 2);
}

// Each round's store comes before the next round's wait, though its line is later.
CASE(loop_signals_its_previous_round,
     "race/no-barrier-before-signal hardware=holds/SPX/ACK/COLD/CODE") {
  int* inbox = uncached_zeros(3 * kThreads);
  int* ready = zeros();
  launch(1, 1, 64, [=] __device__ {
    for (int round = 0; round < 3; ++round) {
      kWait();
      post<kRelaxed>(ready, round);
      inbox[round * kThreads + threadIdx.x] = 1;
    }
  });
  launch(0, 1, 64, [=] __device__ {
    await<kRelaxed>(ready, 2);
    assert(inbox[kThreads + threadIdx.x] == 1);
  });
}
CASE(loop_signals_its_own_round, "race/signal-before-data hardware=can-fail/unordered") {
  int* inbox = uncached_zeros(3 * kThreads);
  int* ready = zeros();
  int* seen = zeros(64);
  launch(1, 1, 64, [=] __device__ {
    for (int round = 0; round < 3; ++round) {
      if (threadIdx.x == 0) {
        kWait();
        post<kRelaxed>(ready, round);
      }
      if (threadIdx.x != 0) inbox[round * kThreads + threadIdx.x] = 1;
    }
  });
  launch(0, 1, 64, [=] __device__ {
    await<kRelaxed>(ready, 2);
    seen[threadIdx.x] = inbox[2 * kThreads + threadIdx.x];
  });
}
CASE(all_threads_signal_each_round_early, "race/signal-before-data hardware=can-fail/unordered") {
  int* inbox = uncached_zeros(3 * kThreads);
  int* ready = zeros();
  int* seen = zeros(64);
  launch(1, 1, 64, [=] __device__ {
    for (int round = 0; round < 3; ++round) {
      post(ready, round + 1);
      inbox[round * kThreads + threadIdx.x] = 1;
    }
  });
  launch(0, 1, 64, [=] __device__ {
    for (int round = 0; round < 3; ++round) {
      await(ready, round + 1);
      seen[threadIdx.x] += inbox[round * kThreads + threadIdx.x];
    }
  });
}
