#include "checkers/causes/lane_stores.h"

#include <algorithm>

namespace fenceline {

void LaneStores::note(const Access& write) {
  constexpr size_t kMaxStoresInStretch = 1 << 16;
  const ThreadId thread = write.thread.id();
  if (thread.wave != latest_.wave || thread.lane < latest_.lane ||
      write.thread.group().now != time_)
    written_ = {};
  if (thread != latest_ || written_.empty()) {
    for (auto& [site, count] : counts_) count = 0;
  }
  latest_ = thread;
  time_ = write.thread.group().now;

  Runs& runs = runs_[key_of(thread.wave, write.site)];
  runs.again |= runs.once & lane_bit(thread.lane);
  runs.once |= lane_bit(thread.lane);

  const std::pair instruction(write.site, ++counts_[write.site]);
  const uintptr_t address = write.region->base + write.offset;
  if (const auto before = written_.find(address);
      before != written_.end() && before->second == instruction) {
    uint8_t& lowest = collisions_.try_emplace(write.site, thread.lane).first->second;
    lowest = std::min(lowest, thread.lane);
  } else if (written_.size() < kMaxStoresInStretch) {
    written_.try_emplace(address, instruction);
  }
}

bool LaneStores::has_run_once(ThreadId thread, SiteId site) const {
  const auto runs = runs_.find(key_of(thread.wave, site));
  return runs != runs_.end() &&
         (runs->second.once & ~runs->second.again & lane_bit(thread.lane)) != 0;
}

}  // namespace fenceline
