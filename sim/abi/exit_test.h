// The comparison by which a loop decides that what it has read ends its wait.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/support/raw.h"

namespace fenceline {

enum class Relation : uint8_t {
  kUnknown,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual
};

constexpr std::string_view name(Relation relation) {
  return std::array{"", "==", "!=", "<", "<=", ">", ">="}[raw(relation)];
}

// The low `bits` of a value, as a signed or an unsigned number.
constexpr __int128_t as_number(uint64_t value, uint32_t bits, bool is_signed) {
  const uint64_t high = value << (64 - bits);
  if (is_signed) return static_cast<int64_t>(high) >> (64 - bits);
  return high >> (64 - bits);
}

// The loop ends once "value `relation` wanted" holds.
struct ExitTest {
  bool is_known() const { return relation != Relation::kUnknown; }

  // The two sides, as the comparison sees them.
  __int128_t left(uint64_t value) const {
    return right(static_cast<uint64_t>(as_number(value, read_bits, read_is_signed)));
  }
  __int128_t right(uint64_t wanted) const { return as_number(wanted, bits, is_signed); }

  // How far the value is above the wanted one.
  __int128_t distance(uint64_t value, uint64_t wanted) const {
    const __int128_t plain = left(value) - right(wanted);
    return wraps ? as_number(static_cast<uint64_t>(plain), bits, true) : plain;
  }

  bool passes(uint64_t value, uint64_t wanted) const {
    const __int128_t by = distance(value, wanted);
    return std::array{false, by == 0, by != 0, (by < 0), by <= 0, (by > 0), by >= 0}[raw(relation)];
  }

  Relation relation = Relation::kUnknown;
  uint8_t bits = 64;  // Of the comparison. The value may have been widened from `read_bits`.
  uint8_t read_bits = 64;
  bool is_signed = false;
  bool read_is_signed = false;
  bool wraps = false;  // It tests the sign of their difference, and so survives an overflow.
  // Whatever the rest says, it compares a float with zero, and so takes 0.0 and -0.0 for the same.
  bool float_zero = false;
};

}  // namespace fenceline
