// The judge's shadow memory. The race detector's drops accesses that the judge may still need.
#pragma once

#include "checkers/hardware/rules.h"

namespace fenceline {

constexpr uint64_t kCacheLineBytes = 128;
using LineBytes = unsigned __int128;

inline uint64_t first_byte(LineBytes bytes) {
  const auto low = static_cast<uint64_t>(bytes);
  return low != 0 ? std::countr_zero(low)
                  : 64 + std::countr_zero(static_cast<uint64_t>(bytes >> 64));
}

// What one instruction of a kernel has done to one cache line.
struct Touch {
  Party party() const { return {*issued, writes, size, is_aligned, has_been_read}; }
  Stamp stamp() const { return {lanes, issued->stamp.wave, issued->stamp.time}; }

  std::shared_ptr<const Issued> issued;
  LineBytes bytes = 0;
  LaneMask lanes = 0;
  uint32_t size = 0;
  bool writes = false;
  bool is_aligned = true;
  bool has_been_read = false;  // Only as the first of a pair.
};

// Those that a later access could race with.
class Touches {
 public:
  void add(const Touch& one);
  // Takes the bytes from those that have any of them, and for which `is_over` holds.
  template <class IsOver>
  void drop(LineBytes bytes, const IsOver& is_over) {
    for (Touch& one : all) {
      if ((one.bytes & bytes) != 0 && is_over(one)) one.bytes &= ~bytes;
    }
    drop_empty();
  }
  // Leaves the first and the latest of each site, if there are very many. Returns whether it has.
  bool thin_out();

  std::vector<Touch> all;

 private:
  void drop_empty() {
    std::erase_if(all, [](const Touch& one) { return one.bytes == 0; });
  }

  size_t tidy_at_ = 16;
};

struct CacheLine {
  Touches writes;
  Touches reads;
  bool has_lost_some = false;
  // Those that may have left a copy in a cache, by their stream.
  std::vector<std::pair<TimelineId, std::vector<Touch>>> cachers;
};

// Calls back with the index of each line that the range touches, and its bytes there.
template <class Visit>
void for_each_cache_line(uint64_t address, uint64_t size, const Visit& visit) {
  for (uint64_t count = 0; size > 0; address += count, size -= count) {
    const uint64_t first = address % kCacheLineBytes;
    count = std::min(size, kCacheLineBytes - first);
    visit(address / kCacheLineBytes, ~LineBytes{0} >> (kCacheLineBytes - count) << first);
  }
}

}  // namespace fenceline
