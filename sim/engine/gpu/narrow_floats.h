// Floats of 8 bits and fewer.
#pragma once

#include <algorithm>
#include <cmath>

#include "sim/abi/abi.h"
#include "sim/headers/hip/later/fp8_format.h"

namespace fenceline {

constexpr Fp8Format fp8_format(abi::Element element) {
  return {element == abi::Element::kBf8 || element == abi::Element::kOcpBf8,
          element >= abi::Element::kOcpFp8};
}

constexpr uint32_t narrow_bits(abi::Element element) {
  return element == abi::Element::kFp4 ? 4 : element >= abi::Element::kFp6 ? 6 : 8;
}

// The value of the lowest bits. Those of fewer than 8 have no infinity and no NaN.
inline float decode_narrow(abi::Element element, uint32_t bits) {
  const uint32_t width = narrow_bits(element);
  if (width == 8) return fp8_format(element).decode(bits);
  const int exponent_bits = element == abi::Element::kBf6 ? 3 : 2;
  const int mantissa_bits = static_cast<int>(width) - 1 - exponent_bits;
  const int magnitude = static_cast<int>(bits & ((1U << (width - 1)) - 1));
  const int exponent = std::max(magnitude >> mantissa_bits, 1);
  const float size = std::ldexp(static_cast<float>(magnitude - ((exponent - 1) << mantissa_bits)),
                                exponent - ((1 << (exponent_bits - 1)) - 1) - mantissa_bits);
  return (bits >> (width - 1) & 1) != 0 ? -size : size;
}

// To the nearest even. It always saturates.
inline uint32_t encode_fp4(float value) {
  const float size = std::fmin(std::fabs(value), 6.F);
  const float code = size < 2 ? 2 * size : size < 4 ? size + 2 : size / 2 + 4;
  return static_cast<uint32_t>(std::nearbyint(code)) | (std::signbit(value) ? 8 : 0);
}

}  // namespace fenceline
