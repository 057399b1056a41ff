// What the device library needs of CUDA. cuda/hip/hip_runtime.h gives the runtime its HIP names.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/atomic>
#include <type_traits>

#include "../order.h"
#include "notes.h"

__device__ inline void fenceline_trap() { __trap(); }

namespace fenceline::device {

using Half = __half;
using Bfloat16 = __nv_bfloat16;

namespace detail::backend {

constexpr int kWavefrontSize = 32;

template <Order O>
constexpr auto kOrder = O == Order::kRelaxed   ? cuda::memory_order_relaxed
                        : O == Order::kAcquire ? cuda::memory_order_acquire
                        : O == Order::kRelease ? cuda::memory_order_release
                        : O == Order::kAcqRel  ? cuda::memory_order_acq_rel
                                               : cuda::memory_order_seq_cst;

// PTX has no scope for a warp.
template <Scope S, class T>
using Atomic = cuda::atomic_ref<T, S == Scope::kSystem  ? cuda::thread_scope_system
                                   : S == Scope::kAgent ? cuda::thread_scope_device
                                                        : cuda::thread_scope_block>;

template <Order O, Scope S, class Bits>
__device__ Bits load(const Bits* word) {
  return Atomic<S, Bits>(*const_cast<Bits*>(word)).load(kOrder<O>);
}

template <Order O, Scope S, class Bits>
__device__ void store(Bits* word, Bits value) {
  Atomic<S, Bits>(*word).store(value, kOrder<O>);
}

template <Order O, Scope S, class Bits>
__device__ Bits exchange(Bits* word, Bits value) {
  return Atomic<S, Bits>(*word).exchange(value, kOrder<O>);
}

template <Order O, Order OnFailure, Scope S, class Bits>
__device__ Bits compare_and_swap(Bits* word, Bits expected, Bits value) {
  Atomic<S, Bits>(*word).compare_exchange_strong(expected, value, kOrder<O>, kOrder<OnFailure>);
  return expected;
}

template <detail::Update U, Order O, Scope S, class T>
__device__ T update(T* object, T operand) {
  using enum detail::Update;
  if constexpr (sizeof(T) < 4 || (!std::is_integral_v<T> && U != kAdd)) {
    // Only the attempt that succeeds writes, so the others need no order.
    auto* word = reinterpret_cast<detail::Bits<T>*>(object);
    auto seen = load<Order::kRelaxed, S>(word);
    while (true) {
      const T old = __builtin_bit_cast(T, seen);
      const auto wanted = __builtin_bit_cast(detail::Bits<T>, detail::updated<U>(old, operand));
      if (Atomic<S, detail::Bits<T>>(*word).compare_exchange_strong(seen, wanted, kOrder<O>,
                                                                    cuda::memory_order_relaxed))
        return old;
    }
  } else {
    const Atomic<S, T> word(*object);
    if constexpr (U == kAdd)
      return word.fetch_add(operand, kOrder<O>);
    else if constexpr (U == kSub)
      return word.fetch_sub(operand, kOrder<O>);
    else if constexpr (U == kAnd)
      return word.fetch_and(operand, kOrder<O>);
    else if constexpr (U == kOr)
      return word.fetch_or(operand, kOrder<O>);
    else if constexpr (U == kXor)
      return word.fetch_xor(operand, kOrder<O>);
    else if constexpr (U == kMin)
      return word.fetch_min(operand, kOrder<O>);
    else
      return word.fetch_max(operand, kOrder<O>);
  }
}

__device__ inline void acquire_from_system() {
  cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_system);
}
__device__ inline void release_to_system() {
  cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_system);
}
__device__ inline void relay_to_system() {
  cuda::atomic_thread_fence(cuda::memory_order_acq_rel, cuda::thread_scope_system);
}
__device__ inline void complete_to_system() {
  cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_system);
}

__device__ inline void sync_wavefront() { __syncwarp(); }

// Lanes need not run together, so only a vote, which waits for all that have not returned, can
// tell.
__device__ inline int active_lanes() { return __popc(__ballot_sync(~0U, 1)); }

__device__ inline uint64_t from_first_lane(uint64_t value) { return __shfl_sync(~0U, value, 0); }

__device__ inline void pause() { __nanosleep(32); }

}  // namespace detail::backend
}  // namespace fenceline::device
