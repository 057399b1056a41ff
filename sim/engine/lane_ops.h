// Ballots and shuffles. They move values between lanes and order no memory.
#pragma once

#include <span>

#include "sim/model/abi.h"
#include "sim/model/site.h"

namespace fenceline {

// What the lanes left at the latest kShare. They all read it before any other wavefront runs.
struct SharedValues {
  std::array<uint64_t, kWaveSize> first;
  std::array<uint64_t, kWaveSize> second;
};

// Replaces each active lane's value with its result. An inactive lane contributes zero.
void execute_lane_op(Op op, std::span<abi::Lane> lanes, LaneMask active, uint32_t wave_size,
                     SharedValues& shared);

}  // namespace fenceline
