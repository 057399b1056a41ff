#include "checkers/settled_races.h"

namespace fenceline {
namespace {

// A run with fewer is not worth the risk of repeating it.
constexpr uint64_t kFewestRacingAccesses = 2048;
constexpr uint32_t kAccessesPerTry = 64;

uint64_t address_of(const Access& access) { return access.region->origin() + access.offset; }

// None unless the access lies in one cache line.
LineBytes bytes_in_line(const Access& access) {
  const uint64_t first = address_of(access) % kCacheLineBytes;
  if (access.size - 1 >= kCacheLineBytes - first) return 0;
  return ~LineBytes{0} >> (kCacheLineBytes - access.size) << first;
}

LineBytes bytes_below(uint64_t address, uint64_t line) {
  const uint64_t count = address - std::min(address, line * kCacheLineBytes);
  return count >= kCacheLineBytes ? ~LineBytes{0} : (LineBytes{1} << count) - 1;
}

bool leaves_bytes(const Access& write) {
  return stores_equal_value(write, {{.writes = true}, {}, write.offset, write.size});
}

}  // namespace

bool SettledRaces::may_race_with(const Line& line, Thread thread) const {
  return line.passed_over &&
         !findings_.registry.knows_finished(*line.passed_over, thread.clock().before);
}

bool SettledRaces::look_at(const Access& access) {
  const LineBytes bytes = bytes_in_line(access);
  const auto found = lines_.find({access.region->id, address_of(access) / kCacheLineBytes});
  if (bytes != 0 && found != lines_.end()) {
    Line& line = found->second;
    const bool must_be_equal = line.only_if_equal && access.writes;
    const auto is_own = [&](const Racer& one) {
      return one.site == access.site && one.writes == access.writes;
    };
    if ((bytes & ~line.settled) == 0 &&
        line.launch == findings_.registry[access.thread.group().id].activity &&
        std::ranges::any_of(line.racers, is_own) && (!must_be_equal || leaves_bytes(access))) {
      line.passed_over = access.thread.group().id;
      count(access.site, 1);
      const LineBytes ahead = ~(line.settled >> first_byte(bytes));
      const uint64_t size = ahead == 0 ? kCacheLineBytes : first_byte(ahead);
      calls_.on_settled(access, size, must_be_equal);
      return true;
    }
  }
  check_bystander(access);
  return false;
}

// The judge's verdicts depend on what else is in a cache line, so all of it counts.
void SettledRaces::check_bystander(const Access& access) {
  const RegionId region = access.region->id;
  const uint64_t last = (address_of(access) + access.size - 1) / kCacheLineBytes;
  const ActivityId activity = findings_.registry[access.thread.group().id].activity;
  for (auto one = lines_.lower_bound({region, address_of(access) / kCacheLineBytes});
       one != lines_.end() && one->first <= std::pair(region, last); ++one) {
    Line& line = one->second;
    const bool is_racer =
        line.launch == activity && std::ranges::count(line.racers, access.site, &Racer::site) != 0;
    if (!is_racer) line.settled = 0;
    // A racer comes here for other bytes, or with a new value.
    const bool repeats = is_racer && line.passed_over &&
                         findings_.registry[*line.passed_over].activity == activity &&
                         !(line.only_if_equal && access.writes && !leaves_bytes(access));
    if (!repeats && may_race_with(line, access.thread)) return calls_.on_doubt();
  }
}

void SettledRaces::learn(const Access& access) {
  const ThreadRegistry& registry = findings_.registry;
  const GroupId group = access.thread.group().id;
  const ActivityId launch = registry[group].activity;
  const uint64_t index = address_of(access) / kCacheLineBytes;
  const LineBytes bytes = bytes_in_line(access);
  if (++racing_accesses_ < kFewestRacingAccesses || !two_readers_suffice(registry[launch]) ||
      access.region->kind == RegionKind::kShared || bytes == 0)
    return;

  // Most races of neighbouring threads are inside one workgroup, and can settle nothing.
  const auto is_apart = [&](const Race& race) {
    return race.earlier.where.thread.group() != group;
  };
  if (lines_.empty() && std::ranges::none_of(found_, is_apart)) return;

  Line& line = lines_[{access.region->id, index}];
  if (line.launch != launch) line = {.launch = launch, .passed_over = line.passed_over};
  const auto racer_for = [&](const RacingAccess& one) -> Racer& {
    const auto found = std::ranges::find_if(line.racers, [&](const Racer& known) {
      return known.site == one.where.site && known.writes == one.writes;
    });
    if (found != line.racers.end()) return *found;
    line.settled = 0;
    return line.racers.emplace_back(one.where.site, one.writes);
  };
  for (const Race& race : found_) {
    const GroupId other = race.earlier.where.thread.group();
    line.is_shared |= registry[other].activity != launch;
    racer_for(race.earlier);
    racer_for(race.later).bytes |= other == group ? 0 : bytes;
  }
  if (line.is_shared) line.settled = 0;
  if (++line.accesses % kAccessesPerTry == 0 && !line.is_shared)
    try_to_settle(line, *access.region, index);
}

void SettledRaces::try_to_settle(Line& line, const Region& region, uint64_t index) {
  LineBytes bytes = ~LineBytes{0};
  for (const Racer& one : line.racers) bytes &= one.bytes;
  if (bytes == 0) return;
  bool only_if_equal = false;
  for (const Racer& earlier : line.racers) {
    for (const Racer& later : line.racers) {
      if (!earlier.writes && !later.writes) continue;
      // Both orders are one finding.
      const ReportedRace* race = races_.final_race_of(earlier.site, later.site);
      if (!race) race = races_.final_race_of(later.site, earlier.site);
      if (!race || !race->spans.contains(RegionKey(region))) return;
      const bool is_worst = !judge_ || judge_->can_fail(earlier.site, later.site) ||
                            judge_->can_fail(later.site, earlier.site);
      if (!is_worst && !race->equal_values) return;
      only_if_equal |= race->equal_values;
      rivals_[later.site] = earlier.site;
      const ByteSpan& span = race->spans.at(RegionKey(region));
      bytes &= bytes_below(region.origin() + span.end, index) &
               ~bytes_below(region.origin() + span.first, index);
    }
  }
  line.settled = bytes;
  line.only_if_equal = only_if_equal;
  has_settled_ = true;
}

void SettledRaces::count(SiteId site, uint64_t accesses) {
  findings_.add(Kind::kRace, rivals_.at(site), site);
  findings_.latest().count += accesses - 1;
}

void SettledRaces::forget(const Region& region, const Thread* by) {
  const auto first = lines_.lower_bound({region.id, 0});
  const auto end = lines_.upper_bound({region.id, UINT64_MAX});
  if (by &&
      std::any_of(first, end, [&](const auto& one) { return may_race_with(one.second, *by); }))
    calls_.on_doubt();
  lines_.erase(first, end);
}

}  // namespace fenceline
