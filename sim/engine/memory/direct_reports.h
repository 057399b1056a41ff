// For sites whose accesses all go to the observers, the allocation that the running wavefront's
// earlier lanes have found there, so that the later ones need not look for it.
#pragma once

#include <array>

#include "sim/engine/memory/allocation.h"
#include "sim/model/events.h"

namespace fenceline {

class DirectReports {
 public:
  void open(Thread by, SiteId site, Allocation& allocation) {
    first_lane_ = Thread(by.group(), by.index() - by.id().lane);
    targets_[slot_of(site)] = {key_of(site), &allocation};
  }
  // Whenever the coalescer is flushed.
  void close() { ++epoch_; }

  [[gnu::always_inline]] bool is_open(SiteId site) const {
    return targets_[slot_of(site)].key == key_of(site);
  }
  // These two are for a site that is open.
  [[gnu::always_inline]] Allocation& allocation_of(SiteId site) const {
    return *targets_[slot_of(site)].allocation;
  }
  [[gnu::always_inline]] Thread thread_of(uint32_t lane) const {
    return {first_lane_.group(), first_lane_.index() + lane};
  }

 private:
  struct Target {
    std::pair<uint64_t, SiteId> key;
    Allocation* allocation = nullptr;
  };
  static constexpr size_t kSlots = 64;

  static size_t slot_of(SiteId site) { return raw(site) % kSlots; }
  std::pair<uint64_t, SiteId> key_of(SiteId site) const { return {epoch_, site}; }

  uint64_t epoch_ = 1;
  Thread first_lane_;
  std::array<Target, kSlots> targets_;
};

}  // namespace fenceline
