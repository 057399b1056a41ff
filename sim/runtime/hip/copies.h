// Copies and fills, as both the calls and graphs describe them.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

inline Rows rows(const void* pointer, size_t pitch = 0) {
  return {reinterpret_cast<uintptr_t>(pointer), pitch};
}

// Four bytes that repeat a value of 1, 2 or 4.
inline uint32_t repeated(uint32_t value, uint32_t size) {
  const uint32_t mask = UINT32_MAX >> (32 - 8 * size);
  return (value & mask) * (UINT32_MAX / mask);
}

std::vector<Copy> slices_of(const Call& call, const hipMemcpy3DParms& parameters);

// These two record the failure in the call.
// A copy is also told which ordinary host memory it uses.
bool admit(Call& call, Copy& copy, Target target);
bool is_valid(Call& call, const Fill& fill, Target target);

}  // namespace fenceline::hip
