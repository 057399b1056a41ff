// The two 8-bit floats of gfx942. Neither has infinities or a negative zero; 0x80 is their NaN.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace fenceline {

struct Fp8Format {
  static constexpr uint8_t kNan = 0x80;
  static constexpr uint8_t kLargest = 0x7f;

  float decode(uint8_t bits) const {
    if (bits == kNan) return NAN;
    const int exponent = (bits & kLargest) >> mantissa_bits;
    const int mantissa =
        (bits & ((1 << mantissa_bits) - 1)) | (exponent != 0 ? 1 << mantissa_bits : 0);
    const float size =
        std::ldexp(static_cast<float>(mantissa), std::max(exponent, 1) - bias - mantissa_bits);
    return (bits & kNan) != 0 ? -size : size;
  }

  // `round` turns a count of the format's steps at that size into a whole number.
  template <class Round>
  uint8_t encode(float value, bool saturates, const Round& round) const {
    if (!std::isfinite(value)) return kNan;
    const int exponent = value == 0 ? 1 : std::max(std::ilogb(value) + bias, 1);
    const double steps =
        round(std::ldexp(double{std::fabs(value)}, bias + mantissa_bits - exponent));
    const int size = ((exponent - 1) << mantissa_bits) + static_cast<int>(steps);
    if (size > kLargest && !saturates) return kNan;
    return std::min<int>(size, kLargest) | (value < 0 && size != 0 ? kNan : 0);
  }

  int mantissa_bits;
  int bias;
};

constexpr Fp8Format kFp8{3, 8};
constexpr Fp8Format kBf8{2, 16};

}  // namespace fenceline
