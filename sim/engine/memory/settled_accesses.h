// Racing accesses of the running wavefront that observers have asked only to be told the number of.
#pragma once

#include <cstring>

#include "sim/engine/memory/allocation.h"
#include "sim/model/observer.h"

namespace fenceline {

class SettledAccesses {
 public:
  struct Range {
    SiteId site;
    uintptr_t start;
    uint64_t size;
    bool only_if_equal;  // A write must leave the bytes as they are.
    uint64_t taken = 0;
  };

  void add(const Range& range) {
    if (count_ < ranges_.size()) ranges_[count_++] = range;
  }

  // A site's accesses either all read or all write, if they come here.
  [[gnu::always_inline]] bool take(SiteId site, uintptr_t address, uint64_t size,
                                   const void* data) {
    for (Range& one : std::span(ranges_).first(count_)) {
      if (one.site != site || address - one.start >= one.size ||
          size > one.size - (address - one.start))
        continue;
      if (one.only_if_equal && (!data || std::memcmp(data, to_pointer(address), size) != 0))
        return false;
      ++one.taken;
      return true;
    }
    return false;
  }

  // Whenever the coalescer is flushed.
  void flush(Observer& observer) {
    for (const Range& one : std::span(ranges_).first(std::exchange(count_, 0))) {
      if (one.taken != 0) observer.on_settled_accesses(one.site, one.taken);
    }
  }

 private:
  std::array<Range, 8> ranges_;
  size_t count_ = 0;
};

}  // namespace fenceline
