#include "checkers/settled/unmarked_uses.h"

#include <algorithm>

namespace fenceline {

void UnmarkedUses::add(Thread by, uint64_t begin, uint64_t end) {
  constexpr size_t kManyUses = 16;
  if (has_too_many_) return;
  const ThreadRegistry& registry = by.group().registry;
  const ActivityId activity = registry[by.group().id].activity;
  if (!uses_.empty() && uses_.back().activity == activity) {
    Use& own = uses_.back();
    if (own.stamp.time != kEndOfLaunch) own.stamp = by.stamp();
    own.begin = std::min(own.begin, begin);
    own.end = std::max(own.end, end);
    return;
  }
  const bool is_kernel = registry[activity].kernel != nullptr;
  Use own{activity, by.stamp(), begin, end};
  if (is_kernel) own.stamp.time = kEndOfLaunch;
  const bool has_many = uses_.size() >= kManyUses;
  std::erase_if(uses_, [&](const Use& use) {
    if (use.activity != activity &&
        !(has_many &&
          registry.unknown(use.stamp, (is_kernel ? by.group().start : by.clock()).before) == 0))
      return false;
    own.begin = std::min(own.begin, use.begin);
    own.end = std::max(own.end, use.end);
    return true;
  });
  uses_.push_back(own);
  has_too_many_ = uses_.size() > kManyUses;
}

bool UnmarkedUses::precede(const Group& group, uint64_t begin, uint64_t end) const {
  return !has_too_many_ && std::ranges::all_of(uses_, [&](const Use& use) {
    return use.end <= begin || end <= use.begin ||
           group.registry.unknown(use.stamp, group.start.before) == 0;
  });
}

}  // namespace fenceline
