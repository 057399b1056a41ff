// What the device library needs of AMD's HIP. The simulator compiles this same file.
#pragma once

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cstdint>
#include <type_traits>

#include "../order.h"
#include "notes.h"

// Clang drops the wait after a release's cache write-back whenever no other access is pending
// (llvm-project pull request 178316), so a flag could overtake its data. This one cannot be
// dropped. RDNA has no buffer_wbl2.
__device__ inline void fenceline_wait_for_write_back() {
#ifdef __GFX9__
  __builtin_amdgcn_s_waitcnt(0);
#endif
}

extern "C" {
// This goes before each release.
__device__ inline void fenceline_write_back(int to_system) {
  if (to_system != 0) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
  } else {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  }
  fenceline_wait_for_write_back();
}
}

#ifdef __GFX11__
__attribute__((noinline))  // Clang 22 cannot emit some inlined traps for these GPUs.
#endif
__device__ inline void fenceline_trap() {
  __builtin_trap();
}

// Unless it is told, clang takes an atomic's memory to be neither fine-grained nor another GPU's,
// and may choose an instruction that is not atomic there. The heap is both.
#if __has_extension(clang_atomic_attributes)
#define FENCELINE_ANY_MEMORY [[clang::atomic(remote_memory, fine_grained_memory)]]
#else
#define FENCELINE_ANY_MEMORY
#endif

namespace fenceline::device {

using Half = __half;
using Bfloat16 = hip_bfloat16;

namespace detail::backend {

#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_ballot_w32)
constexpr int kWavefrontSize = 32;
#else
constexpr int kWavefrontSize = 64;
#endif

template <Order O>
constexpr int kOrder = O == Order::kRelaxed   ? __ATOMIC_RELAXED
                       : O == Order::kAcquire ? __ATOMIC_ACQUIRE
                       : O == Order::kRelease ? __ATOMIC_RELEASE
                       : O == Order::kAcqRel  ? __ATOMIC_ACQ_REL
                                              : __ATOMIC_SEQ_CST;

template <Scope S>
constexpr int kScope = S == Scope::kWavefront   ? __HIP_MEMORY_SCOPE_WAVEFRONT
                       : S == Scope::kWorkgroup ? __HIP_MEMORY_SCOPE_WORKGROUP
                       : S == Scope::kAgent     ? __HIP_MEMORY_SCOPE_AGENT
                                                : __HIP_MEMORY_SCOPE_SYSTEM;

// The type that the compiler's atomics take in place of a T.
template <class T>
using Native = std::conditional_t<std::is_same_v<T, Half>, _Float16,
                                  std::conditional_t<std::is_same_v<T, Bfloat16>, __bf16, T>>;

template <Order O, Scope S>
__device__ void prepare_release() {
  if constexpr (O >= Order::kRelease && S >= Scope::kAgent)
    fenceline_write_back(S == Scope::kSystem);
}

template <Order O, Scope S, class Bits>
__device__ Bits load(const Bits* word) {
  return __hip_atomic_load(word, kOrder<O>, kScope<S>);
}

template <Order O, Scope S, class Bits>
__device__ void store(Bits* word, Bits value) {
  prepare_release<O, S>();
  __hip_atomic_store(word, value, kOrder<O>, kScope<S>);
}

template <Order O, Scope S, class Bits>
__device__ Bits exchange(Bits* word, Bits value) {
  prepare_release<O, S>();
  FENCELINE_ANY_MEMORY { return __hip_atomic_exchange(word, value, kOrder<O>, kScope<S>); }
}

template <Order O, Order OnFailure, Scope S, class Bits>
__device__ Bits compare_and_swap(Bits* word, Bits expected, Bits value) {
  prepare_release<O, S>();
  FENCELINE_ANY_MEMORY {
    __hip_atomic_compare_exchange_strong(word, &expected, value, kOrder<O>, kOrder<OnFailure>,
                                         kScope<S>);
  }
  return expected;
}

template <detail::Update U, Order O, Scope S, class T>
__device__ T update(T* object, T operand) {
  using enum detail::Update;
  auto* word = reinterpret_cast<Native<T>*>(object);
  const auto value = __builtin_bit_cast(Native<T>, operand);
  prepare_release<O, S>();
  Native<T> old;
  FENCELINE_ANY_MEMORY {
    if constexpr (U == kAdd) old = __hip_atomic_fetch_add(word, value, kOrder<O>, kScope<S>);
    if constexpr (U == kSub) old = __hip_atomic_fetch_sub(word, value, kOrder<O>, kScope<S>);
    if constexpr (U == kAnd) old = __hip_atomic_fetch_and(word, value, kOrder<O>, kScope<S>);
    if constexpr (U == kOr) old = __hip_atomic_fetch_or(word, value, kOrder<O>, kScope<S>);
    if constexpr (U == kXor) old = __hip_atomic_fetch_xor(word, value, kOrder<O>, kScope<S>);
    if constexpr (U == kMin) old = __hip_atomic_fetch_min(word, value, kOrder<O>, kScope<S>);
    if constexpr (U == kMax) old = __hip_atomic_fetch_max(word, value, kOrder<O>, kScope<S>);
  }
  return __builtin_bit_cast(T, old);
}

#undef FENCELINE_ANY_MEMORY

__device__ inline void acquire_from_system() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, ""); }

__device__ inline void release_to_system() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
  fenceline_wait_for_write_back();
}

__device__ inline void relay_to_system() {
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "");
  fenceline_wait_for_write_back();
}

__device__ inline void complete_to_system() {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  fenceline_wait_for_write_back();
}

__device__ inline void sync_wavefront() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__device__ inline int active_lanes() { return __popcll(__ballot(1)); }

__device__ inline uint64_t from_first_lane(uint64_t value) {
  const auto half = [](uint32_t bits) -> uint32_t { return __builtin_amdgcn_readfirstlane(bits); };
  return uint64_t{half(value >> 32)} << 32 | half(value);
}

// Between polls, so that a waiting wavefront leaves the memory system to others.
__device__ inline void pause() { __builtin_amdgcn_s_sleep(1); }

}  // namespace detail::backend
}  // namespace fenceline::device
