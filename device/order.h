// The orders, scopes and operations of atomics.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>
#include <type_traits>

namespace fenceline::device {

enum class Order { kRelaxed, kAcquire, kRelease, kAcqRel, kSeqCst };

// kAgent is one GPU. Only kSystem includes another rank.
enum class Scope { kWavefront, kWorkgroup, kAgent, kSystem };

namespace detail {

enum class Update { kAdd, kSub, kAnd, kOr, kXor, kMin, kMax };

// The integer in which an atomic holds a T.
template <class T>
using Bits =
    std::conditional_t<std::is_integral_v<T>, T,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// For a backend that has no instruction for the update. Integers wrap round.
template <Update U, class T>
__device__ T updated(T old, T operand) {
  using Number = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
  const auto a = static_cast<Number>(old);
  const auto b = static_cast<Number>(operand);
  if constexpr (U == Update::kMin) {
    return b < a || a != a ? operand : old;
  } else if constexpr (U == Update::kMax) {
    return b > a || a != a ? operand : old;
  } else if constexpr (std::is_integral_v<T>) {
    const auto x = static_cast<uint64_t>(a);
    const auto y = static_cast<uint64_t>(b);
    return static_cast<T>(U == Update::kAdd   ? x + y
                          : U == Update::kSub ? x - y
                          : U == Update::kAnd ? x & y
                          : U == Update::kOr  ? x | y
                                              : x ^ y);
  } else {
    return static_cast<T>(U == Update::kAdd ? a + b : a - b);
  }
}

}  // namespace detail
}  // namespace fenceline::device
