// Ballots and shuffles. They move values between lanes and order no memory.
#pragma once

#include <span>

#include "sim/abi/abi.h"
#include "sim/abi/site.h"
#include "sim/engine/memory/unwritten.h"

namespace fenceline {

// What the lanes left at the latest kShare. They all read it before any other wavefront runs.
struct SharedValues {
  std::array<uint64_t, kWaveSize> first;
  std::array<uint64_t, kWaveSize> second;
  std::array<double, size_t{32} * kWaveSize> terms;  // Of their matrix product, row by row.
};

class Machine;

// Replaces each active lane's value with its result, and its taint too unless there are none. What
// a lane reads from an inactive one is unwritten.
void execute_lane_op(Machine& machine, const LanesAt& active, std::span<abi::Lane> lanes,
                     std::span<ThreadTaints> taints, uint32_t wave_size);

}  // namespace fenceline
