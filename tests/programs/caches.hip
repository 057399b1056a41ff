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

// It has three findings, so tests/end_to_end/judge_test.cpp checks it.
const bool kHasAllVerdicts = cases()
                                 .emplace("all_verdicts",
                                          [] {
                                            equal_stores();
                                            agent_updates_across_gpus();
                                            different_stores();
                                          })
                                 .second;

// As in RCCL's LL128: the last lane of every four has the flag, and the poll may give up.
CASE(packets_with_a_vote, "race hardware=holds/SPX/WHOLE64/CODE") {
  auto* packets = reinterpret_cast<uint64_t*>(uncached_zeros(4 * 64));
  launch(1, 1, 64, [=] __device__ {
    for (int half = 0; half < 2; ++half)
      __builtin_nontemporal_store(uint64_t{1}, packets + half * 64 + threadIdx.x);
  });
  launch(0, 1, 64, [=] __device__ {
    bool is_missing = true;
    for (uint64_t spins = 0; __any(is_missing) != 0 && spins < UINT64_MAX; ++spins) {
      kNothing();
      is_missing = false;
      for (int half = 0; half < 2; ++half) {
        const uint64_t seen = __builtin_nontemporal_load(packets + half * 64 + threadIdx.x);
        is_missing |= threadIdx.x % 4 == 3 && seen == 0;
      }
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
