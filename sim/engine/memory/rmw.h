// The arithmetic of read-modify-writes.
#pragma once

#include "sim/abi/site.h"

namespace fenceline {

constexpr uint64_t low_bytes(uint64_t value, uint32_t size) {
  return size >= 8 ? value : value & ((uint64_t{1} << 8 * size) - 1);
}

// The value that the site's operation stores. All values are its `size` low bytes.
uint64_t apply_rmw(const Site& site, uint64_t old, uint64_t operand);

}  // namespace fenceline
