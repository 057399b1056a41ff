// Sizes in whole granules.
#pragma once

#include <cstdint>

namespace fenceline {

constexpr uint64_t round_up(uint64_t value, uint64_t granule) {
  return (value + granule - 1) / granule * granule;
}

}  // namespace fenceline
