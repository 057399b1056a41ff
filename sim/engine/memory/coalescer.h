// Joins the accesses that neighbouring lanes make in one instruction, before observers see them.
#pragma once

#include <vector>

#include "sim/engine/memory/allocation.h"
#include "sim/model/events.h"

namespace fenceline {

class Memory;

// Lanes run one after another, so each lane's nth access is held against the nth of the lane
// before. No clock changes meanwhile, and so their order decides only which races are found, not
// whether any is. A run that finds one is repeated without coalescing.
class Coalescer {
 public:
  explicit Coalescer(Memory& memory) : memory_(memory) {}

  // Takes an access that carries on a stride, if nothing else need be done for it.
  [[gnu::always_inline]] bool extend(uint32_t lane, SiteId site, uintptr_t address, uint64_t size,
                                     bool writes) {
    Stride* stride = used_ == 0 ? nullptr : next_of(lane);
    if (!stride || stride->key != key_of(lane, site, size, writes) || address != stride->next ||
        lane >= stride->free_below)
      return false;
    ++stride->key;
    stride->next += stride->step;
    ++next_;
    return true;
  }
  // Returns false if the caller has to report the access.
  bool add(Thread by, SiteId site, Allocation& allocation, uintptr_t address, uint64_t size,
           bool writes);
  void flush() {
    if (used_ != 0) report_all();
  }

 private:
  static constexpr size_t kMostStrides = 1 << 12;
  static constexpr uint64_t kWidest = 1 << 16;

  struct Stride {
    uint32_t lanes() const { return static_cast<uint8_t>(key) - first.thread.id().lane; }

    uint64_t key;  // This and the address are those of the access that would come next.
    uintptr_t next;
    int64_t step = 0;
    uint32_t free_below = 0;  // Up to this lane, all bytes are there and written, and no signals.
    Access first;
  };

  static uint64_t key_of(uint32_t lane, SiteId site, uint64_t size, bool writes) {
    return uint64_t{raw(site)} << 32 | std::min(size, kWidest) << 9 | (writes ? 1U << 8 : 0) | lane;
  }
  Stride* next_of(uint32_t lane) {
    if (std::exchange(lane_, lane) != lane) next_ = 0;
    return next_ < used_ ? &strides_[next_] : nullptr;
  }
  void report(const Stride& stride);
  void report_all();

  uint32_t lane_ = 0;
  uint32_t next_ = 0;
  uint32_t used_ = 0;
  std::vector<Stride> strides_;
  Memory& memory_;
};

}  // namespace fenceline
