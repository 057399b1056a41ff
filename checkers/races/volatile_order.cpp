#include "checkers/races/volatile_order.h"

#include "sim/model/synchronize.h"

namespace fenceline {

void VolatileOrder::Seen::join(const Seen& other) {
  if (stored != other.stored) stored = TimeMap::join(stored, other.stored);
  if (released != other.released) released = TimeMap::join(released, other.released);
}

VolatileOrder::GroupView& VolatileOrder::view_of(const Group& group) {
  GroupView& view = views_[group.id];
  if (std::exchange(view.barrier, group.last_barrier) != group.last_barrier) {
    for (const auto& [wave, seen] : std::exchange(view.since, {})) view.by_all.join(seen);
  }
  return view;
}

VolatileOrder::Seen VolatileOrder::seen_by(Thread thread) {
  if (!views_.contains(thread.group().id)) return {};
  GroupView& view = view_of(thread.group());
  Seen seen = view.by_all;
  if (const auto own = view.since.find(thread.id().wave); own != view.since.end())
    seen.join(own->second);
  return seen;
}

void VolatileOrder::note_read(const Access& access) {
  Seen news;
  const auto& flags = flags_[access.region->id];
  const auto flag = flags.find(access.offset);
  if (flag != flags.end() && flag->second.store == access.atomic->read_from)
    news.stored = flag->second.before;
  if (const ThreadState* state = access.thread.state_if_any()) {
    for (const Scope level : kSharedScopes) news.join({.released = state->pending[level].before});
  }
  if (!news.stored.empty() || !news.released.empty())
    view_of(access.thread.group()).since[access.thread.id().wave].join(news);
}

void VolatileOrder::note(const Access& access) {
  const Site& site = sites_[access.site];
  const bool is_data = site.is_weak() && site.role == ReadRole::kData;
  if (access.atomic->reads && !site.result_ignored && !is_data) note_read(access);
  if (!access.writes || !site.is_weak()) return;
  flags_[access.region->id][access.offset] = {
      access.atomic->wrote,
      TimeMap::join(past_of_wavefront(access.thread), seen_by(access.thread).stored)};
}

bool VolatileOrder::orders(const Access& access, const Race& race) {
  if (!sites_[race.earlier.where.site].is_weak() || !sites_[access.site].is_weak()) return false;
  const Seen seen = seen_by(access.thread);
  const ThreadId earlier = race.earlier.where.thread;
  const auto is_in = [&](const TimeMap& known) {
    return access.thread.group().registry.unknown(
               {lane_bit(earlier.lane), earlier.wave, race.earlier.time}, known) == 0;
  };
  return (is_in(seen.stored) && !access.overtakes) || (!access.writes && is_in(seen.released));
}

}  // namespace fenceline
