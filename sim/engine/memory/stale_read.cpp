#include "sim/engine/memory/stale_read.h"

namespace fenceline {

void StaleValues::note(const Access& access) {
  constexpr size_t kMostBytes = 1 << 22;
  auto* const bytes = std::bit_cast<std::byte*>(access.region->base + access.offset);
  const uintptr_t origin = access.region->origin() + access.offset;
  if (access.writes) {
    // The bytes that a copy has just been said to read are yet to be read.
    if (access.site != wanted_.read) restore();
    for (uint64_t i = 0;
         access.site == wanted_.write && i < access.size && old_.size() < kMostBytes; ++i)
      old_[origin + i] = bytes[i];
    return;
  }
  const Stamp stamp = access.thread.stamp();
  if (access.site != wanted_.read || raw(stamp.wave) != wanted_.wave || stamp.time != wanted_.time)
    return;
  // Each is given once, or a loop could read it for ever.
  for (auto one = old_.lower_bound(origin); one != old_.end() && one->first < origin + access.size;
       one = old_.erase(one)) {
    std::byte& now = bytes[one->first - origin];
    displaced_.emplace_back(&now, std::exchange(now, one->second));
  }
}

void StaleValues::restore() {
  for (; !displaced_.empty(); displaced_.pop_back())
    *displaced_.back().first = displaced_.back().second;
}

}  // namespace fenceline
