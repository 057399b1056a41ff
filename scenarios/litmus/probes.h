// Kernels that go wrong if an assumption of the judge for gfx942 is false. Each also has a control,
// which breaks the judge's rules, to show that the probe can see a failure.
#pragma once

#include <hip/hip_runtime.h>

namespace litmus {

constexpr int kProbeThreads = 256;
constexpr int kLineWords = 32;
constexpr int kPacketWords = 4;

// Workgroup i of the writer's GPU pairs with workgroup i of the reader's. Each has a place of its
// own in `data`, and a line in each of the others.
struct Pairs {
  __device__ int* own_data() const { return data + static_cast<size_t>(blockIdx.x) * data_words; }
  __device__ static int* own(int* lines) { return lines + blockIdx.x * kLineWords; }

  template <int Order>
  __device__ static void post(int* flags, int round) {
    __syncthreads();
    if (threadIdx.x == 0) __hip_atomic_store(own(flags), round, Order, __HIP_MEMORY_SCOPE_SYSTEM);
  }
  template <int Order>
  __device__ static void await(int* flags, int round) {
    while (threadIdx.x == 0 &&
           __hip_atomic_load(own(flags), Order, __HIP_MEMORY_SCOPE_SYSTEM) < round) {
    }
    __syncthreads();
  }
  __device__ void expect(bool is_right) const {
    if (!is_right) __hip_atomic_fetch_add(wrong, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  }

  int* data = nullptr;
  int* ready = nullptr;  // Set by the writer.
  int* taken = nullptr;  // Set by the reader.
  int* wrong = nullptr;
  int data_words = 0;
  int first = 1;  // The rounds of this launch.
  int last = 1;
  bool is_control = false;
};

__device__ inline void wait_for_accesses() { asm volatile("s_waitcnt vmcnt(0)" ::: "memory"); }
__device__ inline void pin_accesses() { asm volatile("" ::: "memory"); }

// ACK. The stores write through: by their page if they are plain, and else by sc0 and sc1.
template <bool IsPlain>
__global__ void write_and_wait(Pairs pairs) {
  for (int round = pairs.first; round <= pairs.last; ++round) {
    int* word = pairs.own_data() + threadIdx.x;
    if (IsPlain) *word = round;
    if (!IsPlain) __hip_atomic_store(word, round, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
    if (!pairs.is_control) wait_for_accesses();
    Pairs::post<__ATOMIC_RELAXED>(pairs.ready, round);
    Pairs::await<__ATOMIC_ACQUIRE>(pairs.taken, round);
  }
}

// FLUSH. The release is the compiler's own, and its wavefront has stored nothing. Its scope is all
// that the memory model objects to.
static __global__ void write_and_release(Pairs pairs) {
  for (int round = pairs.first; round <= pairs.last; ++round) {
    constexpr int kFirstWave = 64;
    if (threadIdx.x >= kFirstWave) {
      for (int i = threadIdx.x - kFirstWave; i < kProbeThreads; i += kProbeThreads - kFirstWave)
        pairs.own_data()[i] = round;
    }
    __syncthreads();
    if (threadIdx.x == 0 && !pairs.is_control) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    if (threadIdx.x == 0)
      __hip_atomic_store(Pairs::own(pairs.ready), round, __ATOMIC_RELAXED,
                         __HIP_MEMORY_SCOPE_SYSTEM);
    Pairs::await<__ATOMIC_ACQUIRE>(pairs.taken, round);
  }
}

template <int Order>
__global__ void read_each_round(Pairs pairs) {
  for (int round = pairs.first; round <= pairs.last; ++round) {
    Pairs::await<Order>(pairs.ready, round);
    pairs.expect(pairs.own_data()[threadIdx.x] == round);
    Pairs::post<__ATOMIC_RELEASE>(pairs.taken, round);
  }
}

// BOUNDARY. Only the end of the first kernel writes back, and only the reader's start invalidates.
static __global__ void write_alone(Pairs pairs) {
  if (!pairs.is_control) pairs.own_data()[threadIdx.x] = pairs.first;
}
static __global__ void signal_alone(Pairs pairs) {
  if (pairs.is_control) pairs.own_data()[threadIdx.x] = pairs.first;
  Pairs::post<__ATOMIC_RELAXED>(pairs.ready, pairs.first);
  Pairs::await<__ATOMIC_RELAXED>(pairs.taken, pairs.first);
}

// COLD. Each round has the line after the last one's, or in the control the next half of a line.
template <bool IsWriter>
__global__ void walk_lines(Pairs pairs) {
  const int words = pairs.is_control ? kLineWords / 2 : kLineWords;
  for (int round = pairs.first; round <= pairs.last; ++round) {
    int* word = pairs.own_data() + (round - pairs.first) * words + threadIdx.x;
    const bool has_word = static_cast<int>(threadIdx.x) < words;
    if (IsWriter) {
      if (has_word) *word = round;
      __threadfence_system();
      Pairs::post<__ATOMIC_RELEASE>(pairs.ready, round);
      Pairs::await<__ATOMIC_ACQUIRE>(pairs.taken, round);
    } else {
      Pairs::await<__ATOMIC_RELAXED>(pairs.ready, round);
      if (has_word) pairs.expect(*word == round);
      Pairs::post<__ATOMIC_RELEASE>(pairs.taken, round);
    }
  }
}

// WHOLE16 and WHOLE64. The last word of each `Lanes` packets is their flag.
using Packet = int __attribute__((ext_vector_type(kPacketWords)));

static __global__ void write_packets(Pairs pairs) {
  Packet* packet = reinterpret_cast<Packet*>(pairs.own_data()) + threadIdx.x;
  for (int round = pairs.first; round <= pairs.last; ++round) {
    if (pairs.is_control) {
      __builtin_nontemporal_store(round, reinterpret_cast<int*>(packet) + kPacketWords - 1);
      wait_for_accesses();
    }
    __builtin_nontemporal_store(Packet{round, round, round, round}, packet);
    Pairs::await<__ATOMIC_ACQUIRE>(pairs.taken, round);
  }
}

template <int Lanes>
__global__ void poll_packets(Pairs pairs) {
  const Packet* packet = reinterpret_cast<const Packet*>(pairs.own_data()) + threadIdx.x;
  for (int round = pairs.first; round <= pairs.last; ++round) {
    Packet seen{};
    for (bool is_missing = true; is_missing;) {
      pin_accesses();
      seen = __builtin_nontemporal_load(packet);
      is_missing = threadIdx.x % Lanes == Lanes - 1 && seen.w != round;
      if (Lanes > 1) is_missing = __any(is_missing) != 0;
    }
    pairs.expect(seen.x == round && seen.y == round && seen.z == round && seen.w == round);
    Pairs::post<__ATOMIC_RELEASE>(pairs.taken, round);
  }
}

// Both GPUs add to the same words at agent scope. The control loads and then stores.
template <bool IsWriter>
__global__ void add_at_agent_scope(Pairs pairs) {
  int* word = pairs.own_data() + threadIdx.x;
  const auto meet = [&](int step) {
    Pairs::post<__ATOMIC_RELEASE>(IsWriter ? pairs.ready : pairs.taken, step);
    Pairs::await<__ATOMIC_ACQUIRE>(IsWriter ? pairs.taken : pairs.ready, step);
  };
  meet(2 * pairs.first - 1);
  for (int round = pairs.first; round <= pairs.last; ++round) {
    if (pairs.is_control) {
      *word += 1;
      pin_accesses();
    } else {
      __hip_atomic_fetch_add(word, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    }
  }
  meet(2 * pairs.last);
  if (!IsWriter) pairs.expect(*word == 2 * pairs.last);
}

}  // namespace litmus
