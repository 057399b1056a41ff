// Finds how many bytes one flag speaks for, where a wavefront polls packets and votes on them.
#pragma once

#include <bit>
#include <map>
#include <set>

#include "sim/model/events.h"

namespace fenceline {

// While packets are missing, the lanes that hold their flags vote against the rest.
class Packets {
 public:
  void poll(const Access& read) {
    polled_[read.thread.id().wave].insert(read.site);
    sites_[read.site].lane_bytes = read.size;
  }

  void vote(const LanesAt& lanes, LaneMask votes) {
    const int all = std::popcount(lanes.lanes);
    const int flags = std::min(std::popcount(votes), all - std::popcount(votes));
    for (const SiteId site : std::exchange(polled_[lanes.wave], {})) {
      Shape& shape = sites_[site];
      if (flags == 0) (votes == 0 ? shape.has_had_none : shape.has_had_all) = true;
      int& fewest = shape.lanes_for_flag;
      if (shape.has_had_none && shape.has_had_all) fewest = 1;
      if (flags != 0) fewest = fewest == 0 ? all / flags : std::min(fewest, all / flags);
    }
  }

  bool is_too_wide(SiteId poll) const {
    constexpr uint64_t kWholeBytes = 64;
    const auto known = sites_.find(poll);
    return known != sites_.end() &&
           known->second.lane_bytes * known->second.lanes_for_flag > kWholeBytes;
  }

 private:
  struct Shape {
    uint64_t lane_bytes = 0;
    int lanes_for_flag = 0;  // The fewest seen, since some packets may have arrived.
    // Of the votes. If they have all changed, every lane has a flag.
    bool has_had_none = false;
    bool has_had_all = false;
  };

  std::map<WaveId, std::set<SiteId>> polled_;  // Since its last vote.
  std::map<SiteId, Shape> sites_;
};

}  // namespace fenceline
