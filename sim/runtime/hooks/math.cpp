// The few routines that device math needs and the host's libraries lack.
#include <array>
#include <limits>

#include "sim/engine/gpu/bfloat.h"
#include "sim/engine/gpu/narrow_floats.h"
#include "sim/runtime/port.h"

namespace fenceline {
namespace {

Fp8Format format_of(uint32_t element) { return fp8_format(static_cast<abi::Element>(element)); }

// The binary fraction of 2/pi, most significant bit first.
constexpr std::array<uint64_t, 20> kTwoOverPi{
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab, 0xf0cfbc209af4361d};

uint64_t bit_of_two_over_pi(uint32_t index) {
  return index / 64 < kTwoOverPi.size() ? kTwoOverPi[index / 64] >> (63 - index % 64) & 1 : 0;
}

// A bfloat is returned in the low bits of a vector register.
float in_vector_register(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits}); }

}  // namespace

// v_trig_preop_f64: the 53-bit piece of 2/pi that matters for reducing `x`, scaled.
FENCELINE_EXPORT double fenceline_trig_preop(double x, uint32_t piece) {
  const auto exponent = static_cast<int>(std::bit_cast<uint64_t>(x) >> 52 & 0x7ff);
  const int shift = static_cast<int>(piece % 32) * 53 + std::max(exponent - 1077, 0);
  uint64_t bits = 0;
  for (int bit = 0; bit < 53; ++bit) bits = bits << 1 | bit_of_two_over_pi(shift + bit);
  return std::ldexp(static_cast<double>(bits), -53 - shift + (exponent >= 1968 ? 128 : 0));
}

FENCELINE_EXPORT float fenceline_widen(uint32_t element, uint32_t bits) {
  return decode_narrow(static_cast<abi::Element>(element), bits);
}

FENCELINE_EXPORT uint32_t fenceline_narrow(uint32_t element, float value) {
  if (element == raw(abi::Element::kFp4)) return encode_fp4(value);
  return format_of(element).encode(value, fenceline_port.lane->saturates != 0,
                                   [](double steps) { return std::nearbyint(steps); });
}

// Adds the low bits of `random` to the bits of the mantissa that are cut off.
FENCELINE_EXPORT uint32_t fenceline_narrow_at_random(uint32_t element, float value,
                                                     uint32_t random) {
  const Fp8Format format = format_of(element);
  const int cut = std::numeric_limits<float>::digits - 1 - format.mantissa_bits();
  const double noise = std::ldexp(random & ((1U << cut) - 1), -cut);
  return format.encode(value, fenceline_port.lane->saturates != 0,
                       [&](double steps) { return std::floor(steps + noise); });
}

// The bits of a half.
FENCELINE_EXPORT uint32_t fenceline_to_half_towards_zero(float value) {
  const auto nearest = static_cast<_Float16>(value);
  return std::bit_cast<uint16_t>(nearest) -
         (std::fabs(static_cast<float>(nearest)) > std::fabs(value) ? 1 : 0);
}

FENCELINE_EXPORT float __truncsfbf2(float value) { return in_vector_register(to_bfloat(value)); }
FENCELINE_EXPORT float __truncdfbf2(double value) { return in_vector_register(to_bfloat(value)); }

}  // namespace fenceline
