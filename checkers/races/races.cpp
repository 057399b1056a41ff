#include "checkers/races/races.h"

#include <fmt/core.h>

namespace fenceline {
namespace {

Location locate(const Findings& findings, const RacingAccess& access, Time time) {
  return findings.at(access.writes ? roles::kWrite : roles::kRead, access.where,
                     is_atomic(findings.sites[access.where.site].op)
                         ? findings.describe_operation(access.where.site)
                         : "",
                     time);
}

}  // namespace

RaceChecker::RaceChecker(Findings& findings)
    : findings_(findings),
      detector_([this](const Access& access, const Race& race) { report(access, race); }),
      volatile_order_(findings.sites),
      weak_(
          findings.sites, volatile_order_,
          [this](const Region& region, const Race& race, bool loses_update) {
            ReportedRace& reported = record(region, race, race.later.time);
            reported.equal_values = reported.changes_nothing = false;
            reported.loses_update |= loses_update;
            if (loses_update)
              findings_.latest().notes = {
                  "an update is lost: another store comes between this thread's volatile read "
                  "and its "
                  "store"};
          },
          [this](const Access& access, const Race& race) { on_race(*access.region, race); }) {}

bool RaceChecker::is_missed_by_first(const Access& read, const std::vector<RacingAccess>& writes) {
  const Stamp own = read.thread.stamp();
  auto& [first, found] = first_reads_.try_emplace({own.wave, read.site}).first->second;
  if (first == 0) first = own.time;
  bool is_missed = false;
  for (const RacingAccess& write : writes) {
    if (first == own.time) found.emplace(write.where.thread.wave, write.time);
    is_missed |= !found.contains({write.where.thread.wave, write.time});
  }
  return is_missed;
}

// Whatever has been written since the kernel began may be missed.
void RaceChecker::check_early(const Access& read) {
  const Group& group = read.thread.group();
  const std::vector<RacingAccess> writes = detector_.writes_unknown_to(group.start.before, read);
  if (findings_.sites[read.site].reading.place == RealCode::Place::kOnce &&
      !is_missed_by_first(read, writes))
    return;
  for (const RacingAccess& write : writes) {
    const ThreadId writer = write.where.thread;
    if (writer == read.thread.id() ||
        read.thread.unordered({lane_bit(writer.lane), writer.wave, write.time}) != 0)
      continue;
    const Race race{write, {{read.thread.id(), read.site}, group.now}, read.offset, read.size};
    ReportedRace& reported = record(*read.region, race, 0);
    reported.equal_values = reported.changes_nothing = false;
    reported.is_chosen = true;
    if (!std::exchange(reported.is_read_early, true)) reported.race = race;
  }
}

void RaceChecker::check_weak(const Access& access) {
  Access judged = access;
  if (weak_.note(access)) judged.atomic = nullptr;
  detector_.check(judged);
  volatile_order_.note(access);
}

void RaceChecker::report(const Access& access, const Race& race) {
  const Region& region = *access.region;
  // Triton lays out LDS itself, and lets all threads that hold a value store it there.
  if (region.kind == RegionKind::kShared && findings_.sites[access.site].redundant &&
      stores_equal_value(access, race))
    return;
  // The lanes of a wavefront see each other's volatiles.
  const auto is_atomic_site = [&](const RacingAccess& one) {
    return is_atomic(findings_.sites[one.where.site].op);
  };
  if (race.earlier.atomic != race.later.atomic && is_atomic_site(race.earlier) &&
      is_atomic_site(race.later) && race.earlier.where.thread.wave == race.later.where.thread.wave)
    return;
  if (volatile_order_.orders(access, race)) return;
  on_race(region, race);
  ReportedRace& reported = record(region, race, 0);
  reported.changes_nothing = reported.changes_nothing && race.earlier.writes &&
                             access.leaves_as_is(race.offset, race.size);
  reported.equal_values = reported.equal_values && stores_equal_value(access, race);
}

Scope RaceChecker::reach_of(const Race& race) const {
  const ThreadRegistry& registry = findings_.registry;
  return std::clamp(distance(registry.place_of(race.earlier.where.thread),
                             registry.place_of(race.later.where.thread)),
                    Scope::kWavefront, Scope::kAgent);
}

ReportedRace* RaceChecker::race_between(SiteId earlier, SiteId later) {
  const auto known = by_sites_.find({earlier, later});
  return known == by_sites_.end() ? nullptr : known->second;
}

ReportedRace& RaceChecker::record(const Region& region, const Race& race, Time later_time) {
  if (Finding* finding =
          findings_.add(Kind::kRace, race.earlier.where.site, race.later.where.site)) {
    finding->locations = {locate(findings_, race.earlier, race.earlier.time),
                          locate(findings_, race.later, later_time)};
    findings_.add_allocation(*finding, region);
    const auto is_weak_data = [&](const RacingAccess& one) {
      return !one.atomic && findings_.sites[one.where.site].is_weak();
    };
    if (is_weak_data(race.earlier) || is_weak_data(race.later)) {
      finding->notes.emplace_back(race.earlier.writes && race.later.writes
                                      ? "volatile and cache bits excuse only flags; nothing polls "
                                        "these bytes, and the values differ"
                                      : "volatile and cache bits excuse only flags; the value that "
                                        "is read here is used as data");
    }
    races_[finding->key] = {
        .race = race, .region = region, .equal_values = true, .changes_nothing = true};
  }
  const std::pair sites{race.earlier.where.site, race.later.where.site};
  ReportedRace*& known = by_sites_[sites];
  if (!known) known = &races_[findings_.latest().key];
  ReportedRace& reported = *known;
  // A fix for two threads that are close would not reach those that are further apart.
  if (would_show(reported, reach_of(race))) show(findings_.latest(), region, race, later_time);
  reported.spans[RegionKey(region)].add(race.offset, race.size);
  return reported;
}

void RaceChecker::show(Finding& finding, const Region& region, const Race& race, Time later_time) {
  finding.locations[0] = locate(findings_, race.earlier, race.earlier.time);
  finding.locations[1] = locate(findings_, race.later, later_time);
  ReportedRace& reported = races_.at(finding.key);
  reported.race = race;
  reported.region = region;
}

void RaceChecker::show_instead(const Region& region, const Race& race) {
  const auto known = by_sites_.find({race.earlier.where.site, race.later.where.site});
  if (known == by_sites_.end() || !known->second->spans.contains(RegionKey(region)) ||
      std::exchange(known->second->is_chosen, true))
    return;
  if (Finding* finding = findings_.find(Kind::kRace, known->first.first, known->first.second))
    show(*finding, region, race, 0);
}

namespace {

const char* fix_for_early_free(const Region& region) {
  if (region.from_kernel)
    return "let the thread that frees it wait for all that use it, or free it in a later kernel";
  if (region.is_mapping) return "synchronise every stream that uses the mapping before hipMemUnmap";
  if (region.from_pool)
    return "order the free after every use, as hipFreeAsync in the same stream does; for a pool's "
           "memory, hipFree does not wait";
  return "synchronise every GPU that uses the memory first; freeing waits only for its owner";
}

}  // namespace

void RaceChecker::on_region_destroyed(const Region& region, const Thread* by) {
  for (const RacingAccess& access :
       by ? detector_.unordered_accesses(region, *by) : std::vector<RacingAccess>{}) {
    on_race(region, {access});
    Finding* finding = findings_.add(Kind::kUseAfterFree, access.where.site, region.freed_at);
    if (!finding) continue;
    finding->cause = causes::kMissingHostDependency;
    finding->message =
        fmt::format("{} is freed while it may still be in use", findings_.describe(region));
    finding->locations = {locate(findings_, access, access.time),
                          findings_.at("free", {by->id(), region.freed_at})};
    findings_.add_allocation(*finding, region);
    finding->fixes = {fix_for_early_free(region)};
    finding->faults = {findings_.fault_at(Fault::Type::kFree, region.freed_at)};
  }
  detector_.destroy(region);
  weak_.end(region);
  volatile_order_.end(region);
}

void RaceChecker::on_run_ended() {
  weak_.end_all();
  for (const auto& [key, reported] : races_) {
    Finding* finding = findings_.find(key);
    if (!finding) continue;
    const Region& region = reported.region;
    finding->message =
        "race on " + findings_.describe(region, reported.spans.at(RegionKey(region)));
    if (reported.equal_values) finding->notes.emplace_back("the two writes store equal values");
  }
}

}  // namespace fenceline
