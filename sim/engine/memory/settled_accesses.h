// Collects those accesses of the running wavefront that observers have asked to get in bulk.
#pragma once

#include <array>

#include "sim/engine/memory/allocation.h"
#include "sim/model/observer.h"

namespace fenceline {

class SettledAccesses {
 public:
  // The bytes from `begin` to `end` in an allocation.
  struct Window {
    Allocation* allocation = nullptr;
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  explicit SettledAccesses(Observer& observer) : observer_(observer) {}

  // For accesses like this one, until `flush`.
  void open(const Access& access, const Window& window) {
    const Thread by = access.thread;
    first_lane_ = Thread(by.group(), by.index() - by.id().lane);
    slots_[raw(access.site) % kSlots] = {epoch_, access.site, access.writes, window};
    log_.resize(kMostLogged);
  }
  [[gnu::always_inline]] bool is_open(SiteId site, bool writes) const {
    const Slot& slot = slots_[raw(site) % kSlots];
    return slot.epoch == epoch_ && slot.site == site && slot.writes == writes;
  }
  // Of a site that is open.
  [[gnu::always_inline]] const Window& window_of(SiteId site) const {
    return slots_[raw(site) % kSlots].window;
  }
  [[gnu::always_inline]] bool has_room() const { return count_ < kMostLogged; }
  [[gnu::always_inline]] void add(const SettledAccess& access) { log_[count_++] = access; }

  // Before observers are told of any other access.
  [[gnu::always_inline]] void deliver() {
    if (count_ != 0) observer_.on_settled({first_lane_, {log_.data(), std::exchange(count_, 0)}});
  }
  void flush() {
    deliver();
    ++epoch_;
  }

 private:
  static constexpr size_t kSlots = 64;
  static constexpr size_t kMostLogged = 512;

  struct Slot {
    uint64_t epoch = 0;
    SiteId site = kNoSite;
    bool writes = false;
    Window window;
  };

  Observer& observer_;
  uint64_t epoch_ = 1;
  size_t count_ = 0;
  Thread first_lane_;
  std::vector<SettledAccess> log_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace fenceline
