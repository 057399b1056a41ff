// The memory of all GPUs: its allocations, and the latest store to each atomic word.
#pragma once

#include <deque>
#include <map>

#include "sim/model/observer.h"
#include "sim/model/store_history.h"
#include "sim/threaded/calls.h"

namespace fenceline::threaded {

constexpr Order order_of(OrderCode code) { return static_cast<Order>(code); }
constexpr Scope scope_of(ScopeCode code) { return static_cast<Scope>(code); }
constexpr Op op_of(Atomic::Kind kind) { return static_cast<Op>(raw(Op::kLoad) + raw(kind)); }

static_assert(order_of(OrderCode::kRelaxed) == Order::kRelaxed &&
              order_of(OrderCode::kAcquire) == Order::kAcquire &&
              order_of(OrderCode::kRelease) == Order::kRelease &&
              order_of(OrderCode::kAcqRel) == Order::kAcqRel &&
              order_of(OrderCode::kSeqCst) == Order::kSeqCst);
static_assert(scope_of(ScopeCode::kWavefront) == Scope::kWavefront &&
              scope_of(ScopeCode::kWorkgroup) == Scope::kWorkgroup &&
              scope_of(ScopeCode::kAgent) == Scope::kAgent &&
              scope_of(ScopeCode::kSystem) == Scope::kSystem);
static_assert(op_of(Atomic::Kind::kLoad) == Op::kLoad &&
              op_of(Atomic::Kind::kStore) == Op::kStore &&
              op_of(Atomic::Kind::kUpdate) == Op::kRmw &&
              op_of(Atomic::Kind::kCompareAndSwap) == Op::kCas);

inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

class Memory {
 public:
  explicit Memory(Observer& observer);

  // Needs no lock.
  bool holds(uintptr_t address) const { return address - arena_ < kArenaBytes; }

  void* allocate(DeviceId gpu, uint64_t bytes, SiteId site);
  void carve(uintptr_t start, uint64_t bytes, SiteId site);
  void free(uintptr_t start, bool carved, Thread by, SiteId site);
  bool is_allocation(uintptr_t start) const {
    return wholes_.contains(start) && !wholes_.at(start)->freed;
  }
  DeviceId owner_of(uintptr_t start) const { return wholes_.at(start)->device; }
  // The live region with all of these bytes, or null.
  const Region* find(uintptr_t address, uint64_t size) const;

  // Returns false, having reported it, if the access strays. The caller carries it out.
  bool access(Thread thread, SiteId site, uintptr_t address, uint64_t size, bool writes);

  struct Outcome {
    uint64_t old = 0;
    bool changed = false;
    Stall::Word word;
  };
  // Carries it out, on the newest value. Empty if it strays. `last_read` is the store that the
  // thread has just read at this site, if any: reading that again teaches nobody anything.
  std::optional<Outcome> atomic(Thread thread, SiteId site, const Atomic& operation,
                                std::optional<StoreId>& last_read);

  SeqCstOrder seq_cst;

 private:
  static constexpr uint64_t kArenaBytes = uint64_t{1} << 42;
  static constexpr uint64_t kGuardBytes = 1 << 20;
  using Regions = std::map<uintptr_t, Region*>;

  // The addresses that an allocation takes, with the guard after it.
  static uint64_t span_for(uint64_t bytes) { return (bytes / kGuardBytes + 2) * kGuardBytes; }
  std::optional<uintptr_t> find_room(uintptr_t from, uint64_t span) const;
  static Region* at_or_before(const Regions& regions, uintptr_t address);
  const Region* nearest(uintptr_t address) const;
  const Region* locate(Thread thread, SiteId site, uintptr_t address, uint64_t size, bool writes);
  Region& add(Region region);
  void destroy(Region& region, Thread by, SiteId site);
  void forget_words(uintptr_t address, uint64_t size);

  Observer& observer_;
  uintptr_t arena_ = 0;
  uintptr_t first_ = arena_ + kGuardBytes;  // The first allocation has a guard before it too.
  uintptr_t next_ = first_;                 // Where the latest allocation ends.
  std::deque<Region> all_;
  // Freed ones stay in these two until their addresses are used again.
  Regions wholes_;
  Regions parts_;
  std::map<uintptr_t, std::pair<uint8_t, StoreHistory>> words_;  // With their sizes.
  uint64_t stores_ = 0;
};

}  // namespace fenceline::threaded
