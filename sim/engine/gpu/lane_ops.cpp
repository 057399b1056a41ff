#include "sim/engine/gpu/lane_ops.h"

#include "sim/engine/machine.h"

namespace fenceline {
namespace {

void share(Machine& machine, LaneMask active, std::span<abi::Lane> lanes,
           std::span<ThreadTaints> taints) {
  SharedValues& shared = machine.shared_values();
  for_each_lane(active, [&](uint32_t lane) {
    shared.first[lane] = std::exchange(lanes[lane].value, active);
    shared.second[lane] = lanes[lane].compare;
    if (taints.empty()) return;
    const auto [first, second] = std::exchange(taints[lane].operands, {});
    for (const auto& [slot, taint] :
         {std::pair{&shared.first[lane], first}, {&shared.second[lane], second}})
      machine.memory().unwritten.store({}, nullptr, std::bit_cast<uintptr_t>(slot), sizeof *slot,
                                       taint);
  });
}

// Where a lane's operand goes, and which of those places its result comes from.
struct Routes {
  uint32_t to(uint32_t lane) const {
    return op == Op::kScatter ? lanes[lane].address & (wave_size - 1) : lane;
  }
  uint32_t from(uint32_t lane) const {
    if (op == Op::kGather) return lanes[lane].address & (wave_size - 1);
    return op == Op::kScatter ? lane : first_lane(active);
  }

  Op op;
  LaneMask active;
  std::span<const abi::Lane> lanes;
  uint32_t wave_size;
};

void gather_all(std::span<abi::Lane> lanes) {
  std::array<uint64_t, kWaveSize> sent;
#pragma clang loop unroll(full)
  for (uint32_t lane = 0; lane < kWaveSize; ++lane) sent[lane] = lanes[lane].value;
#pragma clang loop unroll(full)
  for (uint32_t lane = 0; lane < kWaveSize; ++lane)
    lanes[lane].value = sent[lanes[lane].address % kWaveSize];
}

void move_taints(const Routes& routes, std::span<ThreadTaints> taints) {
  std::array<abi::Taint, kWaveSize> sent{};
  abi::Taint votes;
  for_each_lane(routes.active, [&](uint32_t lane) {
    const abi::Taint own = sent[routes.to(lane)] = taints[lane].operands[0];
    if (own.bits != 0)
      votes = {votes.bits | lane_bit(lane), std::max(votes.origin, own.origin | abi::kComputed)};
  });
  for_each_lane(routes.active, [&](uint32_t lane) {
    taints[lane].operands = {routes.op == Op::kBallot ? votes : sent[routes.from(lane)]};
  });
}

}  // namespace

void execute_lane_op(Machine& machine, const LanesAt& active, std::span<abi::Lane> lanes,
                     std::span<ThreadTaints> taints, uint32_t wave_size) {
  const Routes routes{machine.sites()[active.site].op, active.lanes, lanes, wave_size};
  if (routes.op == Op::kShare) return share(machine, active.lanes, lanes, taints);
  if (!taints.empty()) move_taints(routes, taints);
  if (routes.op == Op::kGather && active.lanes == ~LaneMask{0}) return gather_all(lanes);

  std::array<uint64_t, kWaveSize> sent{};
  LaneMask votes = 0;
  for_each_lane(active.lanes, [&](uint32_t lane) {
    sent[routes.to(lane)] = lanes[lane].value;
    if (lanes[lane].value != 0) votes |= lane_bit(lane);
  });
  if (machine.sites()[active.site].is_voted_on) machine.observer().on_vote(active, votes);
  for_each_lane(active.lanes, [&](uint32_t lane) {
    const uint32_t source = routes.from(lane);
    lanes[lane].value = routes.op == Op::kBallot ? votes : sent[source];
    if (routes.op != Op::kGather || (active.lanes & lane_bit(source)) != 0) return;
    Unwritten& unwritten = machine.memory().unwritten;
    unwritten.notice();
    lanes[lane].value = unwritten.garbage(source);
    taints[lane].operands[0] = {
        ~uint64_t{0},
        unwritten.origin_at(UnwrittenSource::Kind::kInactiveLane, {.site = active.site})};
  });
}

}  // namespace fenceline
