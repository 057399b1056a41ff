#include "sim/runtime/messages/reduction.h"

#include <complex>

#include "sim/engine/gpu/narrow_floats.h"

namespace fenceline {
namespace {

template <class Value>
struct Placed {
  Value value;
  int place;
};

// These are computed as floats, and rounded after each step.
template <bool IsWide, bool IsOcp>
struct EightBitFloat {
  static constexpr Fp8Format kFormat{IsWide, IsOcp};
  explicit EightBitFloat(float value)
      : bits(kFormat.encode(value, true, [](double steps) { return std::rint(steps); })) {}
  explicit operator float() const { return kFormat.decode(bits); }
  uint8_t bits;
};

struct BrainFloat {
  explicit BrainFloat(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    bits = std::isnan(value) ? wide >> 16 | 0x40 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
  uint16_t bits;
};

// In the order of Number.
using NumberTypes =
    std::tuple<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t,
               EightBitFloat<false, false>, EightBitFloat<true, false>, EightBitFloat<false, true>,
               EightBitFloat<true, true>, _Float16, BrainFloat, float, double, long double,
               std::complex<float>, std::complex<double>, Placed<int>, Placed<long>, Placed<float>,
               Placed<double>>;

// Calls `visit` with a null pointer to the number's type.
template <class Visit>
void with_type(Number number, const Visit& visit) {
  [&]<size_t... Index>(std::index_sequence<Index...>) {
    ((Index == raw(number) ? visit(static_cast<std::tuple_element_t<Index, NumberTypes>*>(nullptr))
                           : void()),
     ...);
  }(std::make_index_sequence<std::tuple_size_v<NumberTypes>>());
}

template <class T>
T combined_integers(Combination how, T a, T b) {
  using enum Combination;
  switch (how) {
    case kSum: return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
    case kProduct: return static_cast<T>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
    case kMaximum: return std::max(a, b);
    case kMinimum: return std::min(a, b);
    case kLogicalAnd: return a != 0 && b != 0;
    case kLogicalOr: return a != 0 || b != 0;
    case kLogicalXor: return (a != 0) != (b != 0);
    case kAnd: return a & b;
    case kOr: return a | b;
    default: return a ^ b;
  }
}

template <class T>
T combined(Combination how, T a, T b) {
  using enum Combination;
  if (how >= kReplace) return how == kReplace ? b : a;
  if constexpr (std::is_integral_v<T>) {
    return combined_integers(how, a, b);
  } else if constexpr (requires { a.place; }) {
    if (a.value == b.value) return a.place < b.place ? a : b;
    return (a.value > b.value) == (how == kPlacedMaximum) ? a : b;
  } else if constexpr (sizeof(T) < sizeof(float)) {
    return T(combined(how, static_cast<float>(a), static_cast<float>(b)));
  } else {
    if constexpr (std::is_floating_point_v<T>) {
      if (how >= kMaximum) return how == kMaximum ? std::fmax(a, b) : std::fmin(a, b);
    }
    return how == kSum ? a + b : a * b;
  }
}

}  // namespace

uint64_t size_of(Number number) {
  uint64_t size = 0;
  with_type(number, [&](auto* type) { size = sizeof *type; });
  return size;
}

bool is_matching(Number sent, Number received) {
  return sent == received || std::min(sent, received) <= Number::kUint8 ||
         (std::max(sent, received) <= Number::kUint64 && size_of(sent) == size_of(received));
}

bool can_combine(Number number, Combination how) {
  using enum Combination;
  if (how >= kReplace) return true;
  if (number >= Number::kPlacedInt) return how >= kPlacedMaximum;
  if (number >= Number::kComplexFloat) return how <= kProduct;
  return how <= (number <= Number::kUint64 ? kXor : kMinimum);
}

void combine(const Accessor& by, Number number, Combination how, Payload& into, Payload& other) {
  with_type(number, [&]<class T>(T* /*type*/) {
    auto* left = reinterpret_cast<T*>(into.data());
    std::transform(left, left + into.size() / sizeof(T), reinterpret_cast<T*>(other.data()), left,
                   [&](T a, T b) { return combined(how, a, b); });
  });
  if (how != Combination::kKeep) into.inherit_unwritten(by, other, size_of(number));
}

void divide(Number number, Payload& values, uint32_t divisor) {
  with_type(number, [&]<class T>(T* /*type*/) {
    for (T& value : std::span(reinterpret_cast<T*>(values.data()), values.size() / sizeof(T))) {
      if constexpr (std::is_integral_v<T>) {
        value = static_cast<T>(value / static_cast<int>(divisor));
      } else if constexpr (std::is_floating_point_v<T> || sizeof(T) < sizeof(float)) {
        value = combined(Combination::kProduct, value, T(1.0 / divisor));
      }
    }
  });
}

}  // namespace fenceline
