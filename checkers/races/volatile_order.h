// Volatile accesses and those with cache bits go past the caches and stay in order. So a flag
// orders them with each other in cases where it orders no plain access.
#pragma once

#include <map>

#include "checkers/races/race_detector.h"
#include "sim/model/site_table.h"

namespace fenceline {

class VolatileOrder {
 public:
  explicit VolatileOrder(const SiteTable& sites) : sites_(sites) {}

  // Of every atomic and weak access, once it has been checked.
  void note(const Access& access);
  // Whether the race is between two weak accesses that are in order after all.
  bool orders(const Access& access, const Race& race);
  void end(const Region& region) { flags_.erase(region.id); }

 private:
  struct Seen {
    TimeMap stored;    // What came before the weak stores that have been read as flags.
    TimeMap released;  // What an acquire fence would gain. A weak read needs none.

    void join(const Seen& other);
  };
  struct GroupView {
    Time barrier = 0;
    Seen by_all;  // Before that barrier.
    std::map<WaveId, Seen> since;
  };
  struct Flag {
    StoreId store = kNoStore;
    TimeMap before;
  };

  Seen seen_by(Thread thread);
  GroupView& view_of(const Group& group);
  void note_read(const Access& access);

  const SiteTable& sites_;
  std::map<GroupId, GroupView> views_;
  std::map<RegionId, std::unordered_map<uint64_t, Flag>> flags_;  // By offset.
};

}  // namespace fenceline
