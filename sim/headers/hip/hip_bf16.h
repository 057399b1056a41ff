// The bfloat16 types of HIP 6 and 7, which Debian's HIP 5.2 lacks. Results round to the nearest
// even.
#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>

#include "later/narrow_functions.h"

#define FENCELINE_BOTH __host__ __device__ inline

struct __hip_bfloat16_raw {
  unsigned short x;
};

struct __hip_bfloat16 {
  __hip_bfloat16() = default;
  FENCELINE_BOTH constexpr __hip_bfloat16(__hip_bfloat16_raw raw) : __x(raw.x) {}
  template <class T, std::enable_if_t<std::is_arithmetic<T>::value, int> = 0>
  FENCELINE_BOTH __hip_bfloat16(T value) {
    const auto bits = __builtin_bit_cast(unsigned, static_cast<float>(value));
    __x = value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
  FENCELINE_BOTH operator float() const { return __builtin_bit_cast(float, unsigned{__x} << 16); }
  FENCELINE_BOTH operator __hip_bfloat16_raw() const { return {__x}; }

  unsigned short __x;
};

struct alignas(4) __hip_bfloat162_raw {
  unsigned short x, y;
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat162() = default;
  FENCELINE_BOTH constexpr __hip_bfloat162(__hip_bfloat162_raw raw)
      : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}
  FENCELINE_BOTH operator __hip_bfloat162_raw() const { return {x.__x, y.__x}; }
  FENCELINE_BOTH constexpr __hip_bfloat162(__hip_bfloat16 low, __hip_bfloat16 high)
      : x(low), y(high) {}

  __hip_bfloat16 x, y;
};

FENCELINE_BOTH float __bfloat162float(__hip_bfloat16 a) { return a; }
FENCELINE_BOTH __hip_bfloat16 __float2bfloat16(float a) { return a; }
FENCELINE_BOTH __hip_bfloat16 __double2bfloat16(double a) { return a; }
FENCELINE_BOTH unsigned short __bfloat16_as_ushort(__hip_bfloat16 a) { return a.__x; }
FENCELINE_BOTH short __bfloat16_as_short(__hip_bfloat16 a) { return static_cast<short>(a.__x); }
FENCELINE_BOTH __hip_bfloat16 __ushort_as_bfloat16(unsigned short a) {
  return __hip_bfloat16_raw{a};
}
FENCELINE_BOTH __hip_bfloat16 __short_as_bfloat16(short a) { return __ushort_as_bfloat16(a); }
FENCELINE_BOTH float2 __bfloat1622float2(__hip_bfloat162 a) { return make_float2(a.x, a.y); }
FENCELINE_BOTH __hip_bfloat162 __float22bfloat162_rn(float2 a) { return {a.x, a.y}; }
FENCELINE_BOTH __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 a) { return {a, a}; }
FENCELINE_BOTH __hip_bfloat162 __halves2bfloat162(__hip_bfloat16 a, __hip_bfloat16 b) {
  return {a, b};
}
FENCELINE_BOTH __hip_bfloat16 __low2bfloat16(__hip_bfloat162 a) { return a.x; }
FENCELINE_BOTH __hip_bfloat16 __high2bfloat16(__hip_bfloat162 a) { return a.y; }
FENCELINE_BOTH float __low2float(__hip_bfloat162 a) { return a.x; }
FENCELINE_BOTH float __high2float(__hip_bfloat162 a) { return a.y; }

#define FENCELINE_BINARY(name, result)                                            \
  FENCELINE_BOTH __hip_bfloat16 name(__hip_bfloat16 left, __hip_bfloat16 right) { \
    const float a = left;                                                         \
    const float b = right;                                                        \
    return result;                                                                \
  }
#define FENCELINE_PAIRED(name, single)                                        \
  FENCELINE_BOTH __hip_bfloat162 name(__hip_bfloat162 a, __hip_bfloat162 b) { \
    return {single(a.x, b.x), single(a.y, b.y)};                              \
  }
#define FENCELINE_ARITHMETIC(sign, name, paired)                                               \
  FENCELINE_BINARY(name, a sign b)                                                             \
  FENCELINE_BINARY(operator sign, a sign b)                                                    \
  FENCELINE_PAIRED(paired, name)                                                               \
  FENCELINE_PAIRED(operator sign, name)                                                        \
  FENCELINE_BOTH __hip_bfloat16& operator sign## = (__hip_bfloat16 & a, __hip_bfloat16 b) {    \
    return a = a sign b;                                                                       \
  }                                                                                            \
  FENCELINE_BOTH __hip_bfloat162& operator sign## = (__hip_bfloat162 & a, __hip_bfloat162 b) { \
    return a = a sign b;                                                                       \
  }
#define FENCELINE_COMPARISON(sign, name) \
  FENCELINE_BOTH bool name(__hip_bfloat16 a, __hip_bfloat16 b) { return float{a} sign float{b}; }

FENCELINE_ARITHMETIC(+, __hadd, __hadd2)
FENCELINE_ARITHMETIC(-, __hsub, __hsub2)
FENCELINE_ARITHMETIC(*, __hmul, __hmul2)
FENCELINE_ARITHMETIC(/, __hdiv, __h2div)
FENCELINE_BINARY(__hmax, __builtin_fmaxf(a, b))
FENCELINE_BINARY(__hmin, __builtin_fminf(a, b))
FENCELINE_PAIRED(__hmax2, __hmax)
FENCELINE_PAIRED(__hmin2, __hmin)
FENCELINE_COMPARISON(==, __heq)
FENCELINE_COMPARISON(!=, __hneu)
FENCELINE_COMPARISON(<, __hlt)
FENCELINE_COMPARISON(<=, __hle)
FENCELINE_COMPARISON(>, __hgt)
FENCELINE_COMPARISON(>=, __hge)

FENCELINE_BOTH bool __hne(__hip_bfloat16 a, __hip_bfloat16 b) { return __hlt(a, b) || __hgt(a, b); }
FENCELINE_BOTH bool __hisnan(__hip_bfloat16 a) { return __hneu(a, a); }
FENCELINE_BOTH __hip_bfloat16 __hneg(__hip_bfloat16 a) {
  return __ushort_as_bfloat16(a.__x ^ 0x8000);
}
FENCELINE_BOTH __hip_bfloat16 operator-(__hip_bfloat16 a) { return __hneg(a); }
FENCELINE_BOTH __hip_bfloat16 __habs(__hip_bfloat16 a) {
  return __ushort_as_bfloat16(a.__x & 0x7fff);
}
FENCELINE_BOTH __hip_bfloat16 __hfma(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) {
  return __builtin_fmaf(a, b, c);
}
FENCELINE_BOTH __hip_bfloat162 __hfma2(__hip_bfloat162 a, __hip_bfloat162 b, __hip_bfloat162 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

FENCELINE_BOTH bool __hisinf(__hip_bfloat16 a) { return __builtin_isinf(float{a}); }
FENCELINE_BOTH __hip_bfloat162 __habs2(__hip_bfloat162 a) { return {__habs(a.x), __habs(a.y)}; }
FENCELINE_BOTH __hip_bfloat162 __hneg2(__hip_bfloat162 a) { return {__hneg(a.x), __hneg(a.y)}; }
FENCELINE_BOTH __hip_bfloat162 __low2bfloat162(__hip_bfloat162 a) { return {a.x, a.x}; }
FENCELINE_BOTH __hip_bfloat162 __high2bfloat162(__hip_bfloat162 a) { return {a.y, a.y}; }
FENCELINE_BOTH __hip_bfloat162 __lowhigh2highlow(__hip_bfloat162 a) { return {a.y, a.x}; }
FENCELINE_BOTH __hip_bfloat162 __lows2bfloat162(__hip_bfloat162 a, __hip_bfloat162 b) {
  return {a.x, b.x};
}
FENCELINE_BOTH __hip_bfloat162 __highs2bfloat162(__hip_bfloat162 a, __hip_bfloat162 b) {
  return {a.y, b.y};
}

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)

#ifdef __HIP__
#define FENCELINE_UNARY(name, of_float)                                                     \
  __device__ inline __hip_bfloat16 h##name(__hip_bfloat16 a) { return of_float(float{a}); } \
  __device__ inline __hip_bfloat162 h2##name(__hip_bfloat162 a) {                           \
    return {h##name(a.x), h##name(a.y)};                                                    \
  }

FENCELINE_UNARY(ceil, ceilf)
FENCELINE_UNARY(cos, cosf)
FENCELINE_UNARY(exp, expf)
FENCELINE_UNARY(exp2, exp2f)
FENCELINE_UNARY(floor, floorf)
FENCELINE_UNARY(log, logf)
FENCELINE_UNARY(log2, log2f)
FENCELINE_UNARY(rcp, 1 /)
FENCELINE_UNARY(rint, rintf)
FENCELINE_UNARY(rsqrt, rsqrtf)
FENCELINE_UNARY(sin, sinf)
FENCELINE_UNARY(sqrt, sqrtf)
FENCELINE_UNARY(trunc, truncf)
FENCELINE_NARROW_FUNCTIONS(__hip_bfloat16, __hip_bfloat162)

#undef FENCELINE_UNARY
#endif

#undef FENCELINE_COMPARISON
#undef FENCELINE_ARITHMETIC
#undef FENCELINE_PAIRED
#undef FENCELINE_BINARY
#undef FENCELINE_BOTH
