#include "sim/engine/lane_ops.h"
#include <utility>

namespace fenceline {

void execute_lane_op(Op op, std::span<abi::Lane> lanes, LaneMask active, uint32_t wave_size,
                     SharedValues& shared) {
  if (op == Op::kShare) {
    return for_each_lane(active, [&](uint32_t lane) {
      shared.first[lane] = std::exchange(lanes[lane].value, active);
      shared.second[lane] = lanes[lane].compare;
    });
  }
  std::array<uint64_t, kWaveSize> sent{};
  LaneMask votes = 0;
  for_each_lane(active, [&](uint32_t lane) {
    sent[op == Op::kScatter ? lanes[lane].address % wave_size : lane] = lanes[lane].value;
    if (lanes[lane].value != 0) votes |= lane_bit(lane);
  });
  for_each_lane(active, [&](uint32_t lane) {
    uint64_t& result = lanes[lane].value;
    switch (op) {
      case Op::kBallot: result = votes; break;
      case Op::kGather: result = sent[lanes[lane].address % wave_size]; break;
      case Op::kScatter: result = sent[lane]; break;
      default: result = sent[first_lane(active)];
    }
  });
}

}  // namespace fenceline
