// The types' precision, and how far rounding can move a value.
#pragma once

#include <cmath>

#include "contents.h"

namespace fenceline::scenario {

// Bits of precision, the leading one included.
constexpr int digits_of(Dtype dtype) {
  return dtype == Dtype::kFp16 ? 11 : dtype == Dtype::kBf16 ? 8 : 24;
}
constexpr int lowest_exponent_of(Dtype dtype) { return dtype == Dtype::kFp16 ? -14 : -126; }

// The relative error of `roundings` roundings in a row is at most this.
inline double growth(Dtype dtype, double roundings) {
  return std::expm1(roundings * std::log1p(std::ldexp(1.0, -digits_of(dtype))));
}

// The most error of a value of that size that is `in_fp32` out, and is then rounded to the type.
inline double error_in(Dtype dtype, double size, double in_fp32, int roundings = 1) {
  const double underflow = std::ldexp(1.0, lowest_exponent_of(dtype) - digits_of(dtype));
  return in_fp32 + growth(dtype, roundings) * (std::abs(size) + in_fp32) + roundings * underflow;
}

}  // namespace fenceline::scenario
