// Volatile accesses and those with cache bits are excused from races only while they act as flags.
#pragma once

#include <unordered_map>

#include "checkers/races/race_detector.h"
#include "checkers/races/volatile_order.h"
#include "sim/model/site_table.h"

namespace fenceline {

// It sees every atomic and weak access of a program that has weak ones.
class WeakAccesses {
 public:
  using ReportStores =
      std::function<void(const Region& region, const Race& race, bool loses_update)>;

  // `on_collision` is told at once of stores that may be reported in the end.
  WeakAccesses(const SiteTable& sites, VolatileOrder& order, ReportStores report,
               ReportRace on_collision);

  // Returns whether the access is a read of data, which races as a plain one does.
  bool note(const Access& access);
  // All stores to the region so far come before all that follow.
  void settle(const Region& region);
  // Whether a word is polled is known only in the end, so these report the stores that collided.
  void end(const Region& region);
  void end_all();

 private:
  // Of 8 bytes. The masks have a bit for each.
  struct Word {
    uint8_t polled = 0;
    uint8_t steering = 0;  // Those that steer control while they may be changing.
    uint8_t compared = 0;  // By `comparer`.
    uint8_t stored = 0;    // By the latest store.
    std::optional<ActivityId> comparer;
    Stamp store;
  };
  // An address that threads read and then store to. Even a flag must lose no such update.
  struct Updated {
    uint64_t stores = 0;
    RacingAccess latest;
    Stamp stamp;                                         // Of the latest.
    std::map<WaveId, std::pair<uint64_t, Update>> open;  // With `stores` as it was at the read.
  };
  struct Watched {
    Region region;
    std::unordered_map<uint64_t, Word> words;
    std::unordered_map<uint64_t, Updated> updated;
    std::map<std::tuple<SiteId, SiteId, uint64_t>, Race> collisions;
  };

  bool note_read(const Access& access, Word& word) const;
  void follow_updates(const Access& access, Watched& watched) const;
  void note_collision(const Access& access, const Race& race);
  void report(const Watched& watched) const;

  const SiteTable& sites_;
  VolatileOrder& order_;
  ReportStores report_;
  ReportRace on_collision_;
  RaceDetector stores_;  // Weak stores are plain ones here, and nothing is read.
  std::map<RegionId, Watched> regions_;
};

// Whether the bytes still hold what the earlier of two writes has stored, and the later stores it
// too.
bool stores_equal_value(const Access& access, const Race& race);

}  // namespace fenceline
