// Data for scenarios that only move it.
#pragma once

#include <fenceline/scenario/scenario.h>

namespace fenceline::scenario {

// Differs by rank, position and round, and is never the 0 of fresh memory.
__host__ __device__ inline int payload(Rank rank, size_t position, int round = 0) {
  const auto mixed = static_cast<uint32_t>((position * 1021 + round) * kMaxRanks + rank.index());
  return static_cast<int>(mixed % (1 << 28)) + 1;
}

}  // namespace fenceline::scenario
