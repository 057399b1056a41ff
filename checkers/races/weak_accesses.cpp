#include "checkers/races/weak_accesses.h"

namespace fenceline {
namespace {

constexpr uint64_t kWeakWordBytes = 8;

uint8_t bytes_in_word(uint64_t offset, uint64_t size) {
  return static_cast<uint8_t>(bytes_from(offset % kWeakWordBytes, size));
}

ActivityId launch_of(Thread thread, GroupId group) {
  return thread.group().registry[group].activity;
}

}  // namespace

bool stores_equal_value(const Access& access, const Race& race) {
  return race.earlier.writes && !race.earlier.is_overwritten &&
         access.leaves_as_is(race.offset, race.size);
}

WeakAccesses::WeakAccesses(const SiteTable& sites, VolatileOrder& order, ReportStores report,
                           ReportRace on_collision)
    : sites_(sites),
      order_(order),
      report_(std::move(report)),
      on_collision_(std::move(on_collision)),
      stores_([this](const Access& access, const Race& race) { note_collision(access, race); }) {}

bool WeakAccesses::note_read(const Access& access, Word& word) const {
  const Site& site = sites_[access.site];
  const uint8_t bytes = bytes_in_word(access.offset, access.size);
  if (site.role == ReadRole::kPoll) {
    word.polled |= bytes;
    return false;
  }
  if (site.role == ReadRole::kData && site.is_weak()) {
    // It may read again what a poll has seen, or the rest of a store that a poll has seen.
    const uint8_t packet = (word.stored & word.polled) != 0 ? word.stored : 0;
    return (bytes & ~(word.polled | packet)) != 0;
  }
  const ActivityId own = launch_of(access.thread, access.thread.group().id);
  word.compared = (word.comparer == own ? word.compared : 0) | bytes;
  word.comparer = own;
  if (word.stored != 0 && access.thread.unordered(word.store) != 0) word.steering |= bytes;
  return false;
}

void WeakAccesses::follow_updates(const Access& access, Watched& watched) const {
  const WaveId wave = access.thread.id().wave;
  const Site& site = sites_[access.site];
  if (site.update != Update::kNone) {
    Updated& updated = watched.updated[access.offset];
    updated.open[wave] = {updated.stores, site.update};
  }
  const auto found = access.writes ? watched.updated.find(access.offset) : watched.updated.end();
  if (found == watched.updated.end()) return;
  Updated& updated = found->second;
  const RacingAccess own{
      {access.thread.id(), access.site}, access.thread.group().now, true, !site.is_weak()};
  const Race race{updated.latest, own, access.offset, access.size};
  if (const auto read = updated.open.extract(wave); read && site.is_weak()) {
    const auto [stores_then, update] = read.mapped();
    if (stores_then != updated.stores && access.thread.unordered(updated.stamp) != 0 &&
        (update == Update::kCounts || !stores_equal_value(access, race)))
      report_(watched.region, race, true);
  }
  ++updated.stores;
  updated.latest = own;
  updated.stamp = access.thread.stamp();
}

bool WeakAccesses::note(const Access& access) {
  const auto [watched, is_new] = regions_.try_emplace(access.region->id);
  if (is_new) {
    watched->second.region = *access.region;
    stores_.create(*access.region);
  }
  follow_updates(access, watched->second);
  Word& word = watched->second.words[access.offset / kWeakWordBytes];
  const Site& site = sites_[access.site];
  const bool is_data = access.atomic->reads && !site.result_ignored && note_read(access, word);
  if (!access.writes) return is_data;

  word.stored = bytes_in_word(access.offset, access.size);
  word.store = access.thread.stamp();
  if (word.comparer == launch_of(access.thread, access.thread.group().id))
    word.steering |= word.compared;
  Access store = access;
  if (site.is_weak()) store.atomic = nullptr;
  stores_.check(store);
  return false;
}

// A wavefront's instructions keep their order, but the lanes of one of them have none.
void WeakAccesses::note_collision(const Access& access, const Race& race) {
  const auto& [earlier, later, offset, size] = race;
  const bool in_order =
      earlier.where.thread.wave == later.where.thread.wave && earlier.time != later.time;
  if (in_order || (earlier.atomic && later.atomic) || stores_equal_value(access, race) ||
      order_.orders(access, race))
    return;
  on_collision_(access, race);
  regions_.at(access.region->id)
      .collisions.try_emplace({earlier.where.site, later.where.site, offset}, race);
}

void WeakAccesses::report(const Watched& watched) const {
  for (const auto& [key, race] : watched.collisions) {
    const Word& word = watched.words.at(race.offset / kWeakWordBytes);
    if (((word.polled | word.steering) & bytes_in_word(race.offset, race.size)) == 0)
      report_(watched.region, race, false);
  }
}

void WeakAccesses::settle(const Region& region) {
  if (regions_.contains(region.id)) stores_.create(region);
}

void WeakAccesses::end(const Region& region) {
  const auto watched = regions_.extract(region.id);
  if (!watched) return;
  report(watched.mapped());
  stores_.destroy(region);
}

void WeakAccesses::end_all() {
  for (const auto& [id, watched] : std::exchange(regions_, {})) report(watched);
}

}  // namespace fenceline
