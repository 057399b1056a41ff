// The arithmetic of reductions.
#pragma once

#include "sim/runtime/messages/payload.h"

namespace fenceline {

enum class Number : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFp8,
  kBf8,
  kOcpFp8,
  kOcpBf8,
  kHalf,
  kBfloat,
  kFloat,
  kDouble,
  kLongDouble,
  kComplexFloat,
  kComplexDouble,
  // A value with the int that says where it is from.
  kPlacedInt,
  kPlacedLong,
  kPlacedFloat,
  kPlacedDouble,
};

enum class Combination : uint8_t {
  kSum,
  kProduct,
  kMaximum,
  kMinimum,
  kLogicalAnd,
  kLogicalOr,
  kLogicalXor,
  kAnd,
  kOr,
  kXor,
  kPlacedMaximum,
  kPlacedMinimum,
  kReplace,
  kKeep,
};

uint64_t size_of(Number number);
// Bytes match all, and otherwise only the sign may differ.
bool is_matching(Number sent, Number received);
bool can_combine(Number number, Combination how);
// Each element of `into` is the left operand.
void combine(const Accessor& by, Number number, Combination how, Payload& into, Payload& other);
// Floats are multiplied by the reciprocal, rounded to their type, as RCCL does.
void divide(Number number, Payload& values, uint32_t divisor);

}  // namespace fenceline
