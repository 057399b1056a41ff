// Which plain stores the lanes of a wavefront have made together.
#pragma once

#include <map>
#include <unordered_map>
#include <utility>

#include "sim/model/events.h"

namespace fenceline {

// Lanes run one after the other between the instructions that involve them all. The nth store of
// each by one site within such a stretch is one instruction.
class LaneStores {
 public:
  void note(const Access& write);

  // Whether two lanes have written one address in one instruction.
  bool has_collided(SiteId site) const { return collisions_.contains(site); }
  // Whether one of the two has always been lane 32 or higher.
  bool spares_lower_half(SiteId site) const { return collisions_.at(site) >= kWaveSize / 2; }
  bool has_run_once(ThreadId thread, SiteId site) const;

 private:
  struct Runs {
    LaneMask once = 0;
    LaneMask again = 0;
  };

  static uint64_t key_of(WaveId wave, SiteId site) { return uint64_t{raw(wave)} << 32 | raw(site); }

  ThreadId latest_;
  Time time_ = 0;
  std::map<SiteId, uint32_t> counts_;  // Of the latest lane, in this stretch.
  std::unordered_map<uintptr_t, std::pair<SiteId, uint32_t>>
      written_;                           // By the lanes before it too.
  std::map<SiteId, uint8_t> collisions_;  // The lowest lane that has collided with a lower one.
  std::unordered_map<uint64_t, Runs> runs_;
};

}  // namespace fenceline
