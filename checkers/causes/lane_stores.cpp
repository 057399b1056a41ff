#include "checkers/causes/lane_stores.h"

#include <algorithm>
#include <utility>

namespace fenceline {

[[gnu::always_inline]] inline bool LaneStores::Instruction::add(uintptr_t address) {
  if (lowest <= address && address <= highest &&
      std::ranges::count(std::span(addresses).first(lanes), address) != 0)
    return true;
  lowest = std::min(lowest, address);
  highest = std::max(highest, address);
  addresses[lanes++] = address;
  return false;
}

LaneStores::Stores& LaneStores::add(SiteId site) {
  sites_.resize(std::max<size_t>(sites_.size(), raw(site) + 1));
  return *(sites_[raw(site)] = std::make_unique<Stores>());
}

void LaneStores::enter(Thread thread) {
  if (thread.id().wave != latest_.wave || thread.group().now != time_) ++stretch_;
  latest_.wave = thread.id().wave;
  time_ = thread.group().now;
}

[[gnu::always_inline]] inline void LaneStores::note(uint8_t lane, SiteId site, uintptr_t address) {
  constexpr size_t kMostInstructions = 1 << 12;  // Of one site in one stretch.
  if (lane < std::exchange(latest_.lane, lane)) ++stretch_;
  Stores& stores = find(site) ? *find(site) : add(site);
  if (stores.lowest_colliding < kWaveSize / 2) return;
  if (stores.stretch != stretch_) stores.latest_runs = &stores.runs[latest_.wave];
  if (stores.stretch != stretch_ || stores.lane != lane) stores.count = 0;
  stores.stretch = stretch_;
  stores.lane = lane;
  Runs& runs = *stores.latest_runs;
  runs.again |= runs.once & lane_bit(lane);
  runs.once |= lane_bit(lane);

  if (stores.count == kMostInstructions) return;
  if (stores.count == stores.instructions.size()) stores.instructions.emplace_back();
  Instruction& instruction = stores.instructions[stores.count++];
  if (std::exchange(instruction.stretch, stretch_) != stretch_) {
    instruction.lowest = UINTPTR_MAX;
    instruction.highest = 0;
    instruction.lanes = 0;
  }
  if (instruction.add(address)) stores.lowest_colliding = std::min(stores.lowest_colliding, lane);
}

void LaneStores::note(const Access& write) {
  enter(write.thread);
  note(write.thread.id().lane, write.site, write.region->base + write.offset);
}

void LaneStores::note(const SettledBatch& batch) {
  enter(batch.first_lane);
  for (const SettledAccess& one : batch.accesses) {
    if (one.writes) note(one.lane, one.site, one.region->base + one.offset);
  }
}

bool LaneStores::has_run_once(ThreadId thread, SiteId site) const {
  const Stores* stores = find(site);
  if (!stores || !stores->runs.contains(thread.wave)) return false;
  const Runs& runs = stores->runs.at(thread.wave);
  return (runs.once & ~runs.again & lane_bit(thread.lane)) != 0;
}

}  // namespace fenceline
