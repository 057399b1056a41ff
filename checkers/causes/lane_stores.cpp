#include "checkers/causes/lane_stores.h"

#include <algorithm>
#include <utility>

namespace fenceline {

bool LaneStores::Instruction::add(uintptr_t address) {
  if (address <= highest && std::ranges::count(addresses, address) != 0) return true;
  highest = std::max(highest, address);
  addresses.push_back(address);
  return false;
}

LaneStores::Stores& LaneStores::add(SiteId site) {
  sites_.resize(std::max<size_t>(sites_.size(), raw(site) + 1));
  return *(sites_[raw(site)] = std::make_unique<Stores>());
}

void LaneStores::note(const Access& write) {
  constexpr size_t kMostInstructions = 1 << 12;  // Of one site in one stretch.
  const ThreadId thread = write.thread.id();
  if (thread.wave != latest_.wave || thread.lane < latest_.lane ||
      write.thread.group().now != time_)
    ++stretch_;
  latest_ = thread;
  time_ = write.thread.group().now;

  Stores& stores = find(write.site) ? *find(write.site) : add(write.site);
  if (stores.stretch != stretch_) stores.latest_runs = &stores.runs[thread.wave];
  if (stores.stretch != stretch_ || stores.lane != thread.lane) stores.count = 0;
  stores.stretch = stretch_;
  stores.lane = thread.lane;
  Runs& runs = *stores.latest_runs;
  runs.again |= runs.once & lane_bit(thread.lane);
  runs.once |= lane_bit(thread.lane);

  if (stores.lowest_colliding < kWaveSize / 2 || stores.count == kMostInstructions) return;
  if (stores.count == stores.instructions.size()) stores.instructions.emplace_back();
  Instruction& instruction = stores.instructions[stores.count++];
  if (std::exchange(instruction.stretch, stretch_) != stretch_) {
    instruction.highest = 0;
    instruction.addresses.clear();
  }
  if (instruction.add(write.region->base + write.offset))
    stores.lowest_colliding = std::min(stores.lowest_colliding, thread.lane);
}

bool LaneStores::has_run_once(ThreadId thread, SiteId site) const {
  const Stores* stores = find(site);
  if (!stores || !stores->runs.contains(thread.wave)) return false;
  const Runs& runs = stores->runs.at(thread.wave);
  return (runs.once & ~runs.again & lane_bit(thread.lane)) != 0;
}

}  // namespace fenceline
