#include "checkers/hardware/touches.h"

#include <map>

namespace fenceline {
namespace {

// A lane's other accesses to the line come between those of two lanes in one instruction.
constexpr size_t kLookBack = 8;
constexpr size_t kMostRacing = 256;

}  // namespace

void Touches::add(const Touch& one) {
  for (Touch& recent : std::span(all).last(std::min(all.size(), kLookBack))) {
    if (recent.issued != one.issued) continue;
    recent.bytes |= one.bytes;
    recent.lanes |= one.lanes;
    recent.is_aligned &= one.is_aligned;
    return;
  }
  if (all.size() >= tidy_at_) {
    // Whatever covers a wavefront's later access at a site covers its earlier ones too.
    std::map<std::pair<WaveId, SiteId>, Touch*> latest;
    for (size_t i = all.size(); i-- > 0;) {
      const Issued& own = *all[i].issued;
      const auto [later, is_new] = latest.try_emplace({own.stamp.wave, own.site}, &all[i]);
      if (!is_new && (all[i].lanes & ~later->second->lanes) == 0)
        all[i].bytes &= ~later->second->bytes;
    }
    drop_empty();
    tidy_at_ = std::max(tidy_at_, 2 * all.size());
  }
  all.push_back(one);
}

bool Touches::thin_out() {
  if (all.size() <= kMostRacing) return false;
  std::map<SiteId, std::pair<size_t, size_t>> ends;
  for (size_t i = 0; i < all.size(); ++i)
    ends.try_emplace(all[i].issued->site, i, i).first->second.second = i;
  for (size_t i = 0; i < all.size(); ++i) {
    const auto [first, last] = ends[all[i].issued->site];
    if (i != first && i != last) all[i].bytes = 0;
  }
  drop_empty();
  return true;
}

}  // namespace fenceline
