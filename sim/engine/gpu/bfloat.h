// Rounding to bfloat16, which Debian's libgcc does not provide.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace fenceline {

// To nearest, ties to even.
inline uint16_t to_bfloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  if (std::isnan(value)) return bits >> 16 | 0x40;
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Rounds to odd on the way through float, so that the two roundings act as one.
inline uint16_t to_bfloat(double value) {
  const auto nearest = static_cast<float>(value);
  if (std::isnan(value) || nearest == value) return to_bfloat(nearest);
  const uint32_t towards_zero =
      std::bit_cast<uint32_t>(nearest) - (std::fabs(nearest) > std::fabs(value) ? 1 : 0);
  return to_bfloat(std::bit_cast<float>(towards_zero | 1));
}

}  // namespace fenceline
