#include "checkers/races.h"

#include <fmt/core.h>

#include <cstring>

namespace fenceline {
namespace {

Location locate(const Findings& findings, const RacingAccess& access, Time time) {
  return findings.at(access.writes ? roles::kWrite : roles::kRead, access.where,
                     access.atomic ? findings.describe_operation(access.where.site) : "", time);
}

bool stores_equal_value(const Access& access, const Race& race) {
  if (!race.earlier.writes || !access.data) return false;
  return std::memcmp(static_cast<const char*>(access.data) + (race.offset - access.offset),
                     std::bit_cast<const void*>(access.region->base + race.offset), race.size) == 0;
}

}  // namespace

RaceChecker::RaceChecker(Findings& findings)
    : findings_(findings),
      detector_([this](const Access& access, const Race& race) { report(access, race); }) {}

void RaceChecker::report(const Access& access, const Race& race) {
  const Region& region = *access.region;
  // Triton lays out LDS itself, and lets all threads that hold a value store it there.
  if (region.kind == RegionKind::kShared && findings_.sites[access.site].redundant &&
      stores_equal_value(access, race))
    return;
  if (Finding* finding = findings_.add(Kind::kRace, race.earlier.where.site, access.site)) {
    finding->locations = {locate(findings_, race.earlier, race.earlier.time),
                          locate(findings_, race.later, 0)};
    findings_.add_allocation(*finding, region);
    races_[finding->key] = {race, region, {}, true};
  }
  ReportedRace& reported = races_[findings_.latest().key];
  reported.equal_values = reported.equal_values && stores_equal_value(access, race);
  reported.spans[RegionKey(region)].add(race.offset, race.size);
}

void RaceChecker::on_region_destroyed(const Region& region, const Thread* by) {
  for (const RacingAccess& access :
       by ? detector_.unordered_accesses(region, *by) : std::vector<RacingAccess>{}) {
    Finding* finding = findings_.add(Kind::kUseAfterFree, access.where.site, region.freed_at);
    if (!finding) continue;
    finding->cause = causes::kMissingHostDependency;
    finding->message =
        fmt::format("{} is freed while it may still be in use", findings_.describe(region));
    finding->locations = {locate(findings_, access, access.time),
                          findings_.at("free", {by->id(), region.freed_at})};
    findings_.add_allocation(*finding, region);
    finding->fixes = {
        "synchronise every GPU that uses the memory first; freeing waits only for its owner"};
    finding->faults = {"free " + findings_.line_of(region.freed_at)};
  }
  detector_.destroy(region);
}

void RaceChecker::on_run_ended() {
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
