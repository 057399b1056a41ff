// Inline assembly and buffer accesses: their values, and what their cache bits and waits order.
#include <hip/hip_fp16.h>

#include "cases.h"

using Words4 = int __attribute__((ext_vector_type(4)));

__device__ inline void store_to_system(int* word, int value) {
  asm volatile("flat_store_dword %0 %1 sc0 sc1" : : "v"(word), "v"(value) : "memory");
}

__device__ inline int load_from_system(const int* word) {
  int value = 0;
  asm volatile("global_load_dword %0, %1, off sc0 sc1\n s_waitcnt vmcnt(0)"
               : "=v"(value)
               : "v"(word)
               : "memory");
  return value;
}

__device__ inline void wait_for_stores() { asm volatile("s_waitcnt vmcnt(0)" ::: "memory"); }

CASE(widths_and_offsets, "clean") {
  int* words = zeros(8);
  launch(0, 1, 1, [=] __device__ {
    asm volatile("flat_store_dwordx2 %0, %1 offset:8"
                 :
                 : "v"(words), "v"(0x55667788112233f4ULL)
                 : "memory");
    asm volatile("flat_store_short %0, %1 sc1" : : "v"(words + 1), "v"(0x12345) : "memory");
    int low = 0;
    int negative = 0;
    asm volatile(
        "global_load_ubyte %0, %2, off offset:8\n global_load_sbyte %1, %3, %4\n s_waitcnt vmcnt(0)"
        : "=&v"(low), "=&v"(negative)
        : "v"(words), "v"(8), "s"(words)
        : "memory");
    Words4 all;
    asm volatile("global_load_dwordx4 %0, %1, off sc0 sc1\n s_waitcnt vmcnt(0)"
                 : "=v"(all)
                 : "v"(words)
                 : "memory");
    int old = 0;
    asm volatile("global_atomic_add %0, %1, %2, off sc0\n s_waitcnt vmcnt(0)"
                 : "=v"(old)
                 : "v"(words + 1), "v"(1)
                 : "memory");
    assert(low == 0xf4 && negative == -12 && old == 0x2345 && words[1] == 0x2346);
    assert(all.x == 0 && all.y == 0x2345 && all.z == 0x112233f4 && all.w == 0x55667788);
  });
}

// Sends `data` from GPU 0 to GPU 1, with something on each side of the flag.
template <class Release, class Acquire>
void hand_over(Release release, Acquire acquire) {
  int* data = zeros();
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    *data = 7;  // <- cache_bits_release_nothing wait_is_no_release unfinished_write_back
    release();
    store_to_system(flag, 1);
  });
  launch(1, 1, 1, [=] __device__ {
    while (load_from_system(flag) == 0) {
    }
    acquire();
    assert(*data == 7);
  });
}

const auto kFence = [] __device__ { __threadfence_system(); };

CASE(cache_bits_with_fences, "clean") { hand_over(kFence, kFence); }
CASE(cache_bits_release_nothing, "race/missing-release") {
  hand_over([] __device__ {}, kFence);
}
CASE(wait_is_no_release, "race/missing-release hardware=can-fail/dirty!") {
  hand_over([] __device__ { wait_for_stores(); }, kFence);
}

CASE(fences_written_out, "clean") {
  hand_over(
      [] __device__ {
        asm volatile("buffer_wbl2 sc0 sc1\n s_waitcnt vmcnt(0)" ::: "memory");
      },
      [] __device__ {
        asm volatile("buffer_inv sc0 sc1" ::: "memory");
      });
}

CASE(unfinished_write_back, "race/missing-release") {
  hand_over([] __device__ { asm volatile("buffer_wbl2 sc0 sc1" ::: "memory"); }, kFence);
}

CASE(agent_bits_between_gpus, "race/scope-too-narrow") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    asm volatile("global_store_dword %0, %1, off sc1"  // <- agent_bits_between_gpus
                 :
                 : "v"(flag), "v"(1)
                 : "memory");
  });
  launch(1, 1, 1, [=] __device__ { (void)load_from_system(flag); });
}

template <bool Waits>
void send_past_the_caches() {
  int* data = zeros();
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    store_to_system(data, 7);
    if (Waits) wait_for_stores();
    store_to_system(flag, 1);
    wait_for_stores();
  });
  launch(1, 1, 1, [=] __device__ {
    while (load_from_system(flag) == 0) {
    }
    assert(load_from_system(data) == 7);  // <- flag_overtakes_data
  });
}

CASE(wait_orders_stores_with_cache_bits, "clean") { send_past_the_caches<true>(); }
CASE(flag_overtakes_data, "program-failed") { send_past_the_caches<false>(); }

template <bool InLds, class Barrier>
void exchange_across(Barrier barrier) {
  int* global = zeros(128);
  launch(0, 1, 128, [=] __device__ {
    __shared__ int shared[128];
    int* slots = InLds ? shared : global;
    slots[threadIdx.x] = 1;  // <- lds_wait_leaves_global_memory partial_wait_orders_nothing
    barrier();
    assert(slots[127 - threadIdx.x] == 1);
  });
}

const auto kLdsBarrier = [] __device__ {
  asm volatile("s_waitcnt lgkmcnt(0)\n s_barrier" ::: "memory");
};

CASE(lds_wait_orders_lds, "clean") { exchange_across<true>(kLdsBarrier); }
CASE(lds_wait_leaves_global_memory, "race") { exchange_across<false>(kLdsBarrier); }
CASE(partial_wait_orders_nothing, "race") {
  exchange_across<true>([] __device__ {
    asm volatile("s_waitcnt vmcnt(0) lgkmcnt(1)\n s_barrier" ::: "memory");
  });
}
CASE(full_wait_orders_the_workgroup, "clean") {
  exchange_across<false>([] __device__ {
    __builtin_amdgcn_s_waitcnt(0);
    __builtin_amdgcn_s_barrier();
  });
}
CASE(hints_between_wait_and_barrier, "clean") {
  exchange_across<false>([] __device__ {
    __builtin_amdgcn_s_waitcnt(0);
    __builtin_amdgcn_iglp_opt(0);
    __builtin_amdgcn_sched_barrier(0);
    __builtin_amdgcn_s_barrier();
  });
}
CASE(lds_wait_need_not_be_adjacent, "clean") {
  exchange_across<true>([] __device__ {
    asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
    __builtin_amdgcn_s_setprio(1);
    if (blockIdx.x == 0) __builtin_amdgcn_s_barrier();
  });
}
CASE(returned_thread_did_not_wait, "race") {
  launch(0, 1, 128, [] __device__ {
    __shared__ int slot;
    if (threadIdx.x == 0) {
      slot = 1;  // <- returned_thread_did_not_wait
      return;
    }
    asm volatile("s_waitcnt lgkmcnt(0)\n s_barrier" ::: "memory");
    if (threadIdx.x == 64) slot = 2;
  });
}
CASE(lds_fences_order_lds, "clean") {
  exchange_across<true>([] __device__ {
    __builtin_amdgcn_fence(kRelease, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(kAcquire, "workgroup", "local");
  });
}

__device__ Words4 load_buffer(Words4 buffer, int offset, int scalar_offset,
                              int policy) __asm("llvm.amdgcn.raw.buffer.load.v4i32");
__device__ void store_buffer(Words4 value, Words4 buffer, int offset, int scalar_offset,
                             int policy) __asm("llvm.amdgcn.raw.buffer.store.v4i32");

constexpr int kBufferFlags = 0x20000;

__device__ inline Words4 buffer_of(const int* words, int bytes) {
  const auto address = reinterpret_cast<uintptr_t>(words);
  return {static_cast<int>(address), static_cast<int>(address >> 32), bytes, kBufferFlags};
}

CASE(buffer_range_check, "clean") {
  int* words = zeros(6);
  launch(0, 1, 64, [=] __device__ {
    const int lane = static_cast<int>(threadIdx.x);
    store_buffer(Words4{1, 2, 3, 4}, buffer_of(words, 24), 16 * lane, 0, 0);
    __syncthreads();
    const Words4 read = load_buffer(buffer_of(words, 24), 16 * lane, 0, 0);
    assert(read.y == (lane < 2 ? 2 : 0) && read.z == (lane < 1 ? 3 : 0));
    assert(load_buffer(buffer_of(words + 1, 12), 0, 0, 17).z == 4);
    // The scalar offset moves the access, but not the range.
    assert(load_buffer(buffer_of(words, 4), 0, 20, 0).x == 2);
    assert(load_buffer(buffer_of(words, 16), 16 * lane, 0, 17).w == (lane == 0 ? 4 : 0));
  });
}

CASE(buffer_larger_than_its_memory, "out-of-bounds") {
  int* words = zeros(6);
  launch(0, 1, 2, [=] __device__ {
    const int offset = static_cast<int>(16 * threadIdx.x);
    store_buffer({}, buffer_of(words, 32), offset, 0, 0);  // <- buffer_larger_than_its_memory
  });
}

CASE(buffer_stores_race, "race") {
  int* words = zeros(4);
  launch(0, 2, 1, [=] __device__ {
    store_buffer({}, buffer_of(words, 16), 0, 0, 0);  // <- buffer_stores_race
  });
}

CASE(buffer_polled_with_cache_bits, "clean") {
  int* words = zeros(4);
  int* other = zeros(4);
  launch(1, 1, 1, [=] __device__ {
    // The descriptor is a pointer here, and is chosen at run time.
    const auto buffer = blockIdx.x == 0
                            ? __builtin_amdgcn_make_buffer_rsrc(words, 0, 16, kBufferFlags)
                            : __builtin_amdgcn_make_buffer_rsrc(other, 0, 16, kBufferFlags);
    while (__builtin_amdgcn_raw_buffer_load_b32(buffer, 12, 0, 17) != 4) {
    }
  });
  launch(0, 1, 1,
         [=] __device__ { store_buffer(Words4{1, 2, 3, 4}, buffer_of(words, 16), 0, 0, 17); });
}

CASE(scoped_16_bytes, "clean") {
  using Bits = unsigned __attribute__((vector_size(16)));
  using Global = __attribute__((address_space(1))) Bits*;
  const auto address = reinterpret_cast<uintptr_t>(zeros(4));
  launch(0, 1, 1, [=] __device__ {
    __builtin_amdgcn_global_store_b128(reinterpret_cast<Global>(address), Bits{1, 2, 3, 4}, "");
  });
  launch(1, 1, 1, [=] __device__ {
    while (__builtin_amdgcn_global_load_b128(reinterpret_cast<Global>(address), "")[3] != 4) {
    }
  });
}

CASE(unknown_scope, "unsupported") {
  const auto address = reinterpret_cast<uintptr_t>(zeros(4));
  launch(0, 1, 1, [=] __device__ {
    const auto* words = reinterpret_cast<__attribute__((address_space(1))) int*>(address);
    __builtin_amdgcn_global_load_b128(words, "block");  // <- unknown_scope
  });
}

CASE(packet_by_nontemporal_store, "race/plain-flag hardware=can-fail/dirty") {
  auto* packet = zeros<uint64_t>();
  launch(0, 1, 1, [=] __device__ {
    __builtin_nontemporal_store(uint64_t{1} << 32 | 7, packet);  // <- packet_by_nontemporal_store
  });
  launch(1, 1, 1, [=] __device__ {
    while (__hip_atomic_load(packet, kRelaxed, kSystem) >> 32 == 0) {
    }
  });
}

CASE(narrow_poll_of_uncached_memory, "race/scope-too-narrow hardware=holds/SPX") {
  (void)zeros();
  int* flag = nullptr;
  (void)hipExtMallocWithFlags(reinterpret_cast<void**>(&flag), sizeof(int),
                              hipDeviceMallocUncached);
  (void)hipMemset(flag, 0, sizeof(int));
  finish_all();
  launch(1, 1, 1, [=] __device__ { post<kRelaxed>(flag); });
  launch(0, 1, 1, [=] __device__ { await<kRelaxed, kAgent>(flag); });
}

CASE(packed_arithmetic, "clean") {
  launch(0, 1, 1, [] __device__ {
    using Halves = _Float16 __attribute__((ext_vector_type(2)));
    const Halves a{1.5, -60000};
    const Halves b{2, -60000};
    Halves r;
    asm("v_pk_min_f16 %0, %1, %2" : "=v"(r) : "v"(a), "v"(b));
    assert(r.x == 1.5);
    asm("v_pk_max_f16 %0, %1, %2\n v_pk_mul_f16 %0, %0, %1" : "=&v"(r) : "v"(a), "v"(b));
    assert(r.x == 3 && r.y > 65504);
    asm("v_pk_fma_f16 %0, %1, %2 %0" : "+v"(r) : "v"(a), "v"(b));
    assert(r.x == 6);
    asm volatile("s_setreg_imm32_b32 0xdc1, 1");
    asm volatile("v_pk_add_f16 %0, %1, %2" : "=v"(r) : "v"(a), "v"(b));
    assert(r.x == 3.5 && r.y == -65504);
    int shorts = 0;
    asm("v_pk_add_i16 %0, %1, %2" : "=v"(shorts) : "v"(0x0001ffff), "v"(0x00020001));
    assert(shorts == 0x00030000);
  });
}

CASE(packed_bfloat_atomics, "clean") {
  using Pair = short __attribute__((ext_vector_type(2)));
  Pair* sums = zeros<Pair>();
  launch(0, 1, 2,
         [=] __device__ { __builtin_amdgcn_flat_atomic_fadd_v2bf16(sums, Pair{0x3f80, 0x4000}); });
  finish_all();
  assert(sums->x == 0x4000 && sums->y == 0x4080);
}

CASE(registers_and_clock, "clean") {
  int* seen = zeros(8 * 128);
  launch(0, 304, 1, [=] __device__ {
    unsigned chiplet = 0;
    uint64_t time = 0;
    asm volatile("s_getreg_b32 %0, hwreg(HW_REG_XCC_ID, 0, 4)" : "=s"(chiplet));
    asm volatile("s_memrealtime %0\n s_waitcnt lgkmcnt(0)" : "=s"(time));
    assert(chiplet == blockIdx.x % 8 && time != 0 && __builtin_amdgcn_workgroup_size_x() == 1 &&
           __builtin_amdgcn_grid_size_x() == 304);
    ++seen[chiplet * 128 + __smid()];
  });
}

CASE(live_wavefronts_have_their_own_slots, "clean --compute-units 1") {
  int* seen = zeros(64);
  launch(0, 1, 1024, [=] __device__ {
    unsigned slot = 0;
    asm volatile("s_getreg_b32 %0, hwreg(HW_REG_HW_ID, 0, 6)" : "=s"(slot));
    if (__lane_id() == 0) ++seen[slot];
    __syncthreads();
  });
}
