// flags: --offload-arch=gfx950
// Loads from global memory straight to LDS, and their waits.
#include <numeric>

#include "cases.h"

using LdsPointer = __attribute__((address_space(3))) void*;
using GlobalPointer = __attribute__((address_space(1))) void*;

constexpr int kThreads = 128;

int* counting() {
  int* numbers = zeros(4 * kThreads);
  std::iota(numbers, numbers + 4 * kThreads, 0);
  return numbers;
}

// Each thread's word goes to its own place in the tile.
__device__ void fetch(int* from, int* tile) {
  __builtin_amdgcn_global_load_lds((GlobalPointer)(from + threadIdx.x),
                                   (LdsPointer)(tile + threadIdx.x / 64 * 64), 4, 0, 0);
}

template <int InFlight>
__device__ void wait_for_loads() {
  __builtin_amdgcn_s_waitcnt(0x0f70 | InFlight);
}

template <class Between>
void fetch_and_read_across(Between between) {
  int* numbers = counting();
  int* out = zeros(kThreads);
  launch(0, 1, kThreads, [=] __device__ {
    __shared__ int tiles[2][kThreads];
    fetch(numbers, tiles[0]);
    fetch(numbers + kThreads, tiles[1]);
    between();
    const int other = tiles[0][threadIdx.x ^ 64];  // <- bare_barrier wait_leaves_too_many
    out[threadIdx.x] = other;
  });
  finish_all();
  for (int i = 0; i < kThreads; ++i) assert(out[i] == (i ^ 64));
}

CASE(syncthreads_waits, "clean") {
  fetch_and_read_across([] __device__ { __syncthreads(); });
}

CASE(fences_for_lds_wait, "clean") {
  fetch_and_read_across([] __device__ {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
  });
}

CASE(wait_leaves_the_next_in_flight, "clean") {
  fetch_and_read_across([] __device__ {
    wait_for_loads<1>();
    __builtin_amdgcn_s_barrier();
  });
}

CASE(bare_barrier, "race/missing-wait") {
  fetch_and_read_across([] __device__ { __builtin_amdgcn_s_barrier(); });
}

CASE(wait_leaves_too_many, "race/missing-wait") {
  fetch_and_read_across([] __device__ {
    wait_for_loads<2>();
    __builtin_amdgcn_s_barrier();
  });
}

CASE(wait_after_the_barrier, "race/missing-wait") {
  fetch_and_read_across([] __device__ {
    __builtin_amdgcn_s_barrier();
    wait_for_loads<0>();
  });
}

CASE(no_barrier, "race/missing-barrier") {
  fetch_and_read_across([] __device__ { wait_for_loads<0>(); });
}

template <bool Waits>
void read_own_wavefronts() {
  int* numbers = counting();
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[64];
    fetch(numbers, tile);
    if (Waits) wait_for_loads<0>();
    assert(tile[threadIdx.x ^ 1] == (threadIdx.x ^ 1));  // <- own_read_too_early
  });
}

CASE(own_wavefront_needs_no_barrier, "clean") { read_own_wavefronts<true>(); }
CASE(own_read_too_early, "race/missing-wait") { read_own_wavefronts<false>(); }

CASE(compiler_waits_between_two_arrays, "clean") {
  int* numbers = counting();
  launch(0, 1, 64, [=] __device__ {
    __shared__ int first[64];
    __shared__ int second[64];
    fetch(numbers, first);
    fetch(numbers + 64, second);
    assert(second[threadIdx.x] - first[threadIdx.x] == 64);
  });
}

template <bool WaitsForReaders>
void pipeline() {
  int* numbers = counting();
  launch(0, 1, kThreads, [=] __device__ {
    __shared__ int tiles[2][kThreads];
    fetch(numbers, tiles[0]);
    for (int round = 0; round < 3; ++round) {
      fetch(numbers + (round + 1) * kThreads, tiles[(round + 1) % 2]);
      asm volatile("s_waitcnt vmcnt(1)\ns_barrier");
      const int other = tiles[round % 2][threadIdx.x ^ 64];  // <- tile_refilled_too_early
      assert(other == round * kThreads + (threadIdx.x ^ 64));
      if (WaitsForReaders) asm volatile("s_waitcnt lgkmcnt(0)\ns_barrier");
    }
  });
}

CASE(double_buffering, "clean") { pipeline<true>(); }
CASE(tile_refilled_too_early, "race") { pipeline<false>(); }

CASE(sixteen_bytes_through_a_buffer, "clean") {
  int* numbers = counting();
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[260];
    const auto buffer = __builtin_amdgcn_make_buffer_rsrc(numbers, 0, 100 * sizeof(int), 0x27000);
    __builtin_amdgcn_raw_ptr_buffer_load_lds(buffer, (LdsPointer)tile, 16, 16 * threadIdx.x, 0, 16,
                                             0);
    __syncthreads();
    for (int i = 4 + threadIdx.x; i < 260; i += 64) assert(tile[i] == (i < 100 ? i : 0));
  });
}

template <int InFlight>
void in_assembly() {
  int* numbers = counting();
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[64];
    __shared__ int other[64];
    other[threadIdx.x] = 0;
    const auto place = static_cast<unsigned>(reinterpret_cast<uintptr_t>((LdsPointer)tile));
    asm volatile("s_mov_b32 m0, %0" ::"s"(__builtin_amdgcn_readfirstlane(place)));
    asm volatile("global_load_lds_dword %0, off" ::"v"(numbers + threadIdx.x) : "memory");
    asm volatile("global_store_dword %0, %1, off" ::"v"(numbers + 64 + threadIdx.x), "v"(0));
    asm volatile("s_waitcnt vmcnt(%0)" ::"n"(InFlight) : "memory");
    assert(tile[threadIdx.x] + other[threadIdx.x] == threadIdx.x);
  });
}

CASE(a_store_counts_too, "clean") { in_assembly<1>(); }
CASE(assembly_has_no_wait_of_its_own, "race/missing-wait") { in_assembly<2>(); }

template <bool Waits>
void assembly_before_syncthreads() {
  int* numbers = counting();
  int* out = zeros(kThreads);
  launch(0, 1, kThreads, [=] __device__ {
    __shared__ int tile[kThreads];
    const auto low_half = static_cast<unsigned>(reinterpret_cast<uintptr_t>(tile + threadIdx.x));
    asm volatile("s_mov_b32 m0, %0\nglobal_load_lds_dword %1, off" ::"s"(
                     __builtin_amdgcn_readfirstlane(low_half)),
                 "v"(numbers + threadIdx.x)
                 : "memory");
    if (Waits) wait_for_loads<0>();
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x ^ 64];
  });
  finish_all();
  assert(out[1] == 65);
}

CASE(place_from_a_generic_pointer, "clean") { assembly_before_syncthreads<true>(); }
CASE(syncthreads_sees_no_assembly, "race/missing-wait") { assembly_before_syncthreads<false>(); }

CASE(compiler_waits_before_a_transposing_read, "clean") {
  using Four = short __attribute__((ext_vector_type(4)));
  int* numbers = counting();
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[128];
    fetch(numbers, tile);
    fetch(numbers, tile + 64);
    const Four read = __builtin_amdgcn_ds_read_tr16_b64_v4i16(
        (__attribute__((address_space(3))) Four*)(tile + 2 * threadIdx.x));
    assert(threadIdx.x != 0 || read[1] == 8);
  });
}

CASE(second_array_is_optimised_away, "race/missing-wait") {
  int* numbers = counting();
  int* out = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[64];
    __shared__ int unread[64];
    unread[threadIdx.x] = 1;
    fetch(numbers, tile);
    out[threadIdx.x] = tile[threadIdx.x];
  });
}

CASE(tile_too_small, "out-of-bounds") {
  int* numbers = counting();
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[63];
    fetch(numbers, tile);  // <- tile_too_small
  });
}

CASE(source_never_written, "uninitialized") {
  int* never = nullptr;
  (void)hipMalloc(&never, 256);
  int* out = zeros(64);
  launch(0, 1, 64, [=] __device__ {
    __shared__ int tile[64];
    fetch(never, tile);
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x] + 1;  // <- source_never_written
  });
}
