// The 8-bit floats of HIP 6 and 7, which Debian's HIP 5.2 lacks. Results round to the nearest even.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include "later/fp8_format.h"

// A GPU has one kind, and the host both.
#if defined(__HIP_DEVICE_COMPILE__) && defined(__gfx942__)
#define HIP_FP8_TYPE_OCP 0
#else
#define HIP_FP8_TYPE_OCP 1
#endif
#if defined(__HIP_DEVICE_COMPILE__) && (defined(__gfx950__) || defined(__GFX12__))
#define HIP_FP8_TYPE_FNUZ 0
#else
#define HIP_FP8_TYPE_FNUZ 1
#endif

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned __hip_fp8x4_storage_t;

enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };

__host__ __device__ constexpr fenceline::Fp8Format fenceline_format(
    __hip_fp8_interpretation_t kind) {
  return {kind == __HIP_E5M2 || kind == __HIP_E5M2_FNUZ, kind <= __HIP_E5M2};
}

__host__ __device__ inline __hip_fp8_storage_t __hip_cvt_float_to_fp8(
    float value, __hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {
  return fenceline_format(kind).encode(value, saturation == __HIP_SATFINITE,
                                       [](double steps) { return __builtin_rint(steps); });
}

__host__ __device__ inline __hip_fp8x2_storage_t __hip_cvt_float2_to_fp8x2(
    float2 values, __hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {
  return __hip_cvt_float_to_fp8(values.x, saturation, kind) |
         __hip_cvt_float_to_fp8(values.y, saturation, kind) << 8;
}

__host__ __device__ inline __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t bits,
                                                               __hip_fp8_interpretation_t kind) {
  return __half(fenceline_format(kind).decode(bits));
}

__host__ __device__ inline __half2_raw __hip_cvt_fp8x2_to_halfraw2(
    __hip_fp8x2_storage_t bits, __hip_fp8_interpretation_t kind) {
  return __floats2half2_rn(fenceline_format(kind).decode(bits),
                           fenceline_format(kind).decode(bits >> 8));
}

__host__ __device__ inline __hip_fp8_storage_t __hip_cvt_halfraw_to_fp8(
    __half_raw value, __hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {
  return __hip_cvt_float_to_fp8(__half2float(value), saturation, kind);
}

__host__ __device__ inline __hip_fp8x2_storage_t __hip_cvt_halfraw2_to_fp8x2(
    __half2_raw values, __hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {
  return __hip_cvt_float2_to_fp8x2(__half22float2(values), saturation, kind);
}

__host__ __device__ inline __hip_fp8_storage_t __hip_cvt_bfloat16raw_to_fp8(
    __hip_bfloat16_raw value, __hip_saturation_t saturation, __hip_fp8_interpretation_t kind) {
  return __hip_cvt_float_to_fp8(__bfloat162float(value), saturation, kind);
}

template <__hip_fp8_interpretation_t Kind>
struct fenceline_fp8 {
  static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;
  static constexpr __hip_fp8_interpretation_t __default_interpret = Kind;

  fenceline_fp8() = default;
  template <class T, class = decltype(static_cast<float>(std::declval<T>()))>
  __host__ __device__ fenceline_fp8(T value)
      : __x(__hip_cvt_float_to_fp8(static_cast<float>(value), __HIP_SATFINITE, Kind)) {}
  __host__ __device__ operator float() const { return fenceline_format(Kind).decode(__x); }

  __hip_fp8_storage_t __x;
};

template <__hip_fp8_interpretation_t Kind>
struct fenceline_fp8x2 {
  fenceline_fp8x2() = default;
  __host__ __device__ fenceline_fp8x2(float2 values)
      : __x(__hip_cvt_float2_to_fp8x2(values, __HIP_SATFINITE, Kind)) {}
  __host__ __device__ operator float2() const {
    return make_float2(fenceline_format(Kind).decode(__x), fenceline_format(Kind).decode(__x >> 8));
  }

  __hip_fp8x2_storage_t __x;
};

template <__hip_fp8_interpretation_t Kind>
struct fenceline_fp8x4 {
  fenceline_fp8x4() = default;
  __host__ __device__ fenceline_fp8x4(float4 values)
      : __x(fenceline_fp8x2<Kind>(make_float2(values.x, values.y)).__x |
            unsigned{fenceline_fp8x2<Kind>(make_float2(values.z, values.w)).__x} << 16) {}
  __host__ __device__ operator float4() const {
    const fenceline::Fp8Format format = fenceline_format(Kind);
    return make_float4(format.decode(__x), format.decode(__x >> 8), format.decode(__x >> 16),
                       format.decode(__x >> 24));
  }

  __hip_fp8x4_storage_t __x;
};

using __hip_fp8_e4m3 = fenceline_fp8<__HIP_E4M3>;
using __hip_fp8_e5m2 = fenceline_fp8<__HIP_E5M2>;
using __hip_fp8_e4m3_fnuz = fenceline_fp8<__HIP_E4M3_FNUZ>;
using __hip_fp8_e5m2_fnuz = fenceline_fp8<__HIP_E5M2_FNUZ>;
using __hip_fp8x2_e4m3 = fenceline_fp8x2<__HIP_E4M3>;
using __hip_fp8x2_e5m2 = fenceline_fp8x2<__HIP_E5M2>;
using __hip_fp8x2_e4m3_fnuz = fenceline_fp8x2<__HIP_E4M3_FNUZ>;
using __hip_fp8x2_e5m2_fnuz = fenceline_fp8x2<__HIP_E5M2_FNUZ>;
using __hip_fp8x4_e4m3 = fenceline_fp8x4<__HIP_E4M3>;
using __hip_fp8x4_e5m2 = fenceline_fp8x4<__HIP_E5M2>;
using __hip_fp8x4_e4m3_fnuz = fenceline_fp8x4<__HIP_E4M3_FNUZ>;
using __hip_fp8x4_e5m2_fnuz = fenceline_fp8x4<__HIP_E5M2_FNUZ>;
