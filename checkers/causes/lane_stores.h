// Which plain stores the lanes of a wavefront have made together.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/model/events.h"

namespace fenceline {

// Lanes run one after the other between the instructions that involve them all. The nth store of
// each by one site within such a stretch is one instruction.
class LaneStores {
 public:
  void note(const Access& write);
  void note(const SettledBatch& batch);

  // Whether two lanes have written one address in one instruction.
  bool has_collided(SiteId site) const {
    return find(site) && find(site)->lowest_colliding < kWaveSize;
  }
  // Whether one of the two has always been lane 32 or higher.
  bool spares_lower_half(SiteId site) const {
    return find(site)->lowest_colliding >= kWaveSize / 2;
  }
  // For a site that has not collided.
  bool has_run_once(ThreadId thread, SiteId site) const;

 private:
  struct Runs {
    LaneMask once = 0;
    LaneMask again = 0;
  };
  struct Instruction {
    // Returns whether an earlier lane has had the address.
    bool add(uintptr_t address);

    uint64_t stretch = 0;
    uintptr_t lowest = 0;
    uintptr_t highest = 0;
    uint32_t lanes = 0;
    std::array<uintptr_t, kWaveSize> addresses;
  };
  struct Stores {
    std::unordered_map<WaveId, Runs> runs;
    Runs* latest_runs = nullptr;  // These four are of the latest lane to store.
    uint64_t stretch = 0;
    uint8_t lane = 0;
    uint32_t count = 0;
    std::vector<Instruction> instructions;
    uint8_t lowest_colliding = kWaveSize;  // The lowest lane that has collided with a lower one.
  };

  Stores* find(SiteId site) const {
    return raw(site) < sites_.size() ? sites_[raw(site)].get() : nullptr;
  }
  Stores& add(SiteId site);
  void enter(Thread thread);
  void note(uint8_t lane, SiteId site, uintptr_t address);

  ThreadId latest_;
  Time time_ = 0;
  uint64_t stretch_ = 0;
  std::vector<std::unique_ptr<Stores>> sites_;  // By id.
};

}  // namespace fenceline
