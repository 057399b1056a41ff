// Reports races, and accesses that race with the freeing of their memory.
#pragma once

#include <set>

#include "checkers/findings.h"
#include "checkers/races/race_detector.h"
#include "checkers/races/weak_accesses.h"
#include "checkers/region_key.h"
#include "sim/model/observer.h"

namespace fenceline {

// A race between two lines: its first occurrence across workgroups, or else across wavefronts.
struct ReportedRace {
  Race race;
  Region region;
  // Of all occurrences. Ranks that run the same code each have the race in a region of their own.
  std::map<RegionKey, ByteSpan> spans;
  bool equal_values = false;
  bool changes_nothing = false;  // Both write, and the later always stores what is there.
  bool loses_update = false;
  bool is_read_early = false;  // The two are ordered in the source, but not in the GPU's code.
  bool is_chosen = false;      // No other occurrence takes its place.
};

class RaceChecker final : public Observer {
 public:
  explicit RaceChecker(Findings& findings);

  void on_region_created(const Region& region) override { detector_.create(region); }
  void on_region_settled(const Region& region) override {
    detector_.create(region);
    weak_.settle(region);
  }
  void on_region_destroyed(const Region& region, const Thread* by) override;
  [[gnu::always_inline]] void on_access(const Access& access) override {
    if (access.atomic && findings_.sites.has_weak_accesses()) return check_weak(access);
    detector_.check(access);
    if (is_read_early(access)) check_early(access);
  }
  [[gnu::always_inline]] void on_reads(const Access& first, Repeats repeats) override {
    if (is_read_early(first)) return Observer::on_reads(first, repeats);
    detector_.check(first, repeats);
  }
  void on_wave_access(const WaveAccess& access) override {
    if (is_read_early(access.first)) return Observer::on_wave_access(access);
    detector_.check(access);
  }
  void on_run_ended() override;

  // Makes an occurrence that it has just found the one to explain, unless it has been told another.
  void show_instead(const Region& region, const Race& race);

  // Null unless the two sites have raced in this order.
  ReportedRace* race_between(SiteId earlier, SiteId later);
  // Whether an occurrence between threads that far apart would take the place of the one shown.
  bool would_show(const ReportedRace& reported, Scope reach) const {
    return !reported.is_chosen && reach > reach_of(reported.race);
  }

  // By the key of their finding.
  const std::map<FindingKey, ReportedRace>& races() const { return races_; }

  // Told of each race as it is found, and of each access that races with a free as its `earlier`.
  std::function<void(const Region&, const Race&)> on_race = [](const Region&, const Race&) {};

 private:
  Scope reach_of(const Race& race) const;
  bool is_read_early(const Access& access) const {
    return findings_.sites.has_early_reads() && !access.writes &&
           findings_.sites[access.site].reading.is_early();
  }
  bool is_missed_by_first(const Access& read, const std::vector<RacingAccess>& writes);
  void check_early(const Access& read);
  void check_weak(const Access& access);
  void report(const Access& access, const Race& race);
  ReportedRace& record(const Region& region, const Race& race, Time later_time);
  void show(Finding& finding, const Region& region, const Race& race, Time later_time);

  Findings& findings_;
  RaceDetector detector_;
  VolatileOrder volatile_order_;
  WeakAccesses weak_;
  // For a read that is made once: when its wavefront came to it first, and the writes that it
  // found.
  std::map<std::pair<WaveId, SiteId>, std::pair<Time, std::set<std::pair<WaveId, Time>>>>
      first_reads_;
  std::map<FindingKey, ReportedRace> races_;
  std::map<std::pair<SiteId, SiteId>, ReportedRace*> by_sites_;  // Keys are slow to compare.
};

}  // namespace fenceline
