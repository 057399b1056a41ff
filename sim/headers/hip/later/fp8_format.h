// The 8-bit floats. The simulated GPU uses this too.
#pragma once

namespace fenceline {

// Those of gfx942 have no infinities and no negative zero, and 0x80 is their NaN. gfx950 has OCP's,
// whose largest magnitudes are NaNs and, with 5 bits of exponent, an infinity.
struct Fp8Format {
  static constexpr int kSign = 0x80;
  static constexpr int kMagnitude = 0x7f;
  static constexpr int kInfinity = 0x7c;

  constexpr int mantissa_bits() const { return is_wide ? 2 : 3; }
  constexpr int bias() const { return (is_wide ? 16 : 8) - (is_ocp ? 1 : 0); }
  constexpr int largest() const {
    return !is_ocp ? kMagnitude : is_wide ? kInfinity - 1 : kMagnitude - 1;
  }
  constexpr bool has_infinity() const { return is_ocp && is_wide; }

  constexpr float decode(unsigned char bits) const {
    const int magnitude = bits & kMagnitude;
    const int exponent = magnitude >> mantissa_bits();
    const int steps = magnitude - ((exponent == 0 ? 0 : exponent - 1) << mantissa_bits());
    auto size = static_cast<float>(steps * step_at(exponent));
    if (magnitude > largest() || (!is_ocp && bits == kSign)) size = __builtin_nanf("");
    if (has_infinity() && magnitude == kInfinity) size = __builtin_inff();
    return (bits & kSign) != 0 ? -size : size;
  }

  // `round` turns a count of the format's steps at that size into a whole number.
  template <class Round>
  constexpr unsigned char encode(float value, bool saturates, const Round& round) const {
    const auto bits = __builtin_bit_cast(unsigned, value);
    const int sign = bits >> 31 != 0 ? kSign : 0;
    const int nan = is_ocp ? sign | kMagnitude : kSign;
    const int beyond = has_infinity() ? sign | kInfinity : nan;
    if (__builtin_isnan(value)) return nan;
    if (__builtin_isinf(value)) return beyond;
    const int own = static_cast<int>(bits >> 23 & 0xff) - 127 + bias();
    const int exponent = own < 1 ? 1 : own;
    const int size = ((exponent - 1) << mantissa_bits()) +
                     static_cast<int>(round(__builtin_fabsf(value) / step_at(exponent)));
    if (size > largest()) return saturates ? sign | largest() : beyond;
    return size == 0 && !is_ocp ? 0 : sign | size;
  }

  constexpr double step_at(int exponent) const {
    const long long power = (exponent == 0 ? 1 : exponent) - bias() - mantissa_bits();
    return __builtin_bit_cast(double, (power + 1023) << 52);
  }

  bool is_wide = false;  // It has 5 bits of exponent, and not 4.
  bool is_ocp = false;
};

}  // namespace fenceline
