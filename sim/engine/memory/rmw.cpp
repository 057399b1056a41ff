#include "sim/engine/memory/rmw.h"

#include <cmath>

#include "sim/engine/gpu/bfloat.h"

namespace fenceline {
namespace {

int64_t sign_extend(uint64_t value, uint32_t size) {
  const uint32_t spare = 64 - 8 * size;
  return static_cast<int64_t>(value << spare) >> spare;
}

template <class Float>
Float combine(Rmw rmw, Float a, Float b) {
  switch (rmw) {
    case Rmw::kFloatAdd: return a + b;
    case Rmw::kFloatSub: return a - b;
    case Rmw::kFloatMax: return std::fmax(a, b);
    default: return std::fmin(a, b);
  }
}

uint64_t apply_to_element(const Site& site, uint64_t a, uint64_t b) {
  const auto half = [](uint64_t bits) -> float {
    return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  };
  const auto single = [](uint64_t bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  };
  switch (site.float_type) {
    case FloatType::kHalf:
      return std::bit_cast<uint16_t>(static_cast<_Float16>(combine(site.rmw, half(a), half(b))));
    case FloatType::kBfloat: return to_bfloat(combine(site.rmw, single(a << 16), single(b << 16)));
    case FloatType::kFloat: return std::bit_cast<uint32_t>(combine(site.rmw, single(a), single(b)));
    default:
      return std::bit_cast<uint64_t>(
          combine(site.rmw, std::bit_cast<double>(a), std::bit_cast<double>(b)));
  }
}

uint64_t apply_to_floats(const Site& site, uint64_t old, uint64_t operand) {
  const uint32_t width = std::array{16U, 16U, 32U, 64U}[raw(site.float_type)];
  uint64_t result = 0;
  for (uint32_t shift = 0; shift < 8U * site.size; shift += width) {
    result |= apply_to_element(site, old >> shift, operand >> shift) << shift;
  }
  return result;
}

uint64_t apply_unmasked(const Site& site, uint64_t old, uint64_t operand) {
  const bool signed_less = sign_extend(old, site.size) < sign_extend(operand, site.size);
  switch (site.rmw) {
    case Rmw::kExchange: return operand;
    case Rmw::kAdd: return old + operand;
    case Rmw::kSub: return old - operand;
    case Rmw::kAnd: return old & operand;
    case Rmw::kNand: return ~(old & operand);
    case Rmw::kOr: return old | operand;
    case Rmw::kXor: return old ^ operand;
    case Rmw::kMax: return signed_less ? operand : old;
    case Rmw::kMin: return signed_less ? old : operand;
    case Rmw::kUnsignedMax: return std::max(old, operand);
    case Rmw::kUnsignedMin: return std::min(old, operand);
    case Rmw::kIncrementWrap: return old >= operand ? 0 : old + 1;
    case Rmw::kDecrementWrap: return old == 0 || old > operand ? operand : old - 1;
    default: return apply_to_floats(site, old, operand);
  }
}

}  // namespace

uint64_t apply_rmw(const Site& site, uint64_t old, uint64_t operand) {
  return low_bytes(apply_unmasked(site, old, operand), site.size);
}

}  // namespace fenceline
