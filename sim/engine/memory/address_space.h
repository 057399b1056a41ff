// Allocations, at addresses that are the same in every run and are never reused.
#pragma once

#include <deque>
#include <vector>

#include "sim/abi/abi.h"
#include "sim/engine/memory/allocation.h"
#include "sim/model/observer.h"

namespace fenceline {

struct AddressRange {
  uintptr_t base = 0;
  uintptr_t size = 0;
};
constexpr AddressRange kHeapRange{abi::kHeapBase, abi::kHeapSize};

// Each allocation lies between two guard zones, at least as large as itself, that belong to it.
// They are mapped, so that a run can go on after an access that is out of bounds.
class AddressSpace {
 public:
  AddressSpace(Observer& observer, AddressRange range) : observer_(observer), range_(range) {}
  AddressSpace(const AddressSpace&) = delete;
  ~AddressSpace() { unmap(); }

  // Whether the address is among those of allocations. Registered host memory is not.
  bool spans(uintptr_t address) const { return address - range_.base < range_.size; }

  // Sets the region's id and base. Null if this computer cannot map it.
  Allocation* allocate(Region region);
  // Tracks host memory where it is, for hipHostRegister.
  Allocation& adopt(Region region);
  // Makes some bytes of an allocation an allocation of their own.
  Allocation& carve(Allocation& whole, uintptr_t base, uint64_t size, SiteId site);
  // Addresses with nothing behind them. Null if this computer cannot map them.
  Allocation* reserve(uint64_t size, uint64_t alignment);
  // Lets a new allocation's pages be mapped elsewhere. Returns false if this computer refuses.
  static bool make_shareable(Allocation& allocation);
  // Makes the first bytes of `backing` appear in the reservation too. Null if that fails.
  Allocation* map(Allocation& reservation, uintptr_t base, uint64_t size, Allocation& backing,
                  SiteId site);
  // `is_last` says that its backing has no other mapping, so that every use must be over.
  void unmap(Allocation& mapping, bool is_last, Thread by, SiteId site);
  // How many of the bytes come before the end of a mapping that another continues.
  uint64_t within_mapping(uintptr_t address, uint64_t size) const;
  void free(Allocation& allocation, Thread by, SiteId site);
  void revive(Allocation& allocation);
  // Frees registered memory whose own life has ended. Unregistering it is still allowed.
  void orphan(Allocation& allocation, Thread by, SiteId site);
  Allocation* find_orphan(uintptr_t address) const;
  bool forget_orphan(uintptr_t base);

  // Gives the addresses back, for another machine in this process. This one is of no use after
  // that.
  void unmap() const;

  // Workgroups own their LDS allocations; this only numbers and announces them.
  void create_shared(Allocation& allocation);
  void destroy_shared(const Allocation& allocation);

  // The allocation, live or freed, to whose bytes or guard zones the address belongs.
  Allocation* find(uintptr_t address) const {
    Allocation* allocation = find_whole(address);
    return allocation && allocation->is_divided ? part_near(*allocation, address) : allocation;
  }
  // The live allocation that holds all the bytes, or null.
  Allocation* find_holding(uintptr_t address, uint64_t size) const {
    Allocation* allocation = find(address);
    return allocation && allocation->holds(address, size) ? allocation : nullptr;
  }
  // The same as `find`, but never a carved part.
  Allocation* find_whole(uintptr_t address) const {
    const uintptr_t slot = (address - range_.base) / kSlotBytes;
    return slot < slots_.size() ? slots_[slot] : find_adopted(address);
  }
  // The lowest allocation of registered host memory that has any of the bytes, or null.
  Allocation* find_adopted_overlap(uintptr_t address, uint64_t size) const;

  // Ordinary host memory, for atomics between host threads.
  Allocation& host_memory() { return host_memory_; }

  // Whether an access that strays from the allocation to this address still finds memory there.
  bool is_mapped_around(const Allocation& allocation, uintptr_t address) const {
    return find_whole(address) == find_whole(allocation.base);
  }

  std::deque<Allocation>& allocations() { return allocations_; }

 private:
  static constexpr uint64_t kSlotBytes = uint64_t{1} << 20;

  Allocation* find_adopted(uintptr_t address) const { return find_adopted_overlap(address, 1); }
  static Allocation* part_near(const Allocation& whole, uintptr_t address);
  bool map_up_to(uint64_t end);
  // The first of `body` bytes, or 0. Their slots and their guards' are the caller's to fill.
  uintptr_t take_range(uint64_t body, uint64_t guard, uint64_t alignment);
  RegionId take_id();
  Allocation& add(Region region);

  Observer& observer_;
  const AddressRange range_;
  std::deque<Allocation> allocations_;
  std::vector<Allocation*> slots_;
  std::vector<Allocation*> adopted_;  // By address.
  std::map<uintptr_t, Allocation*> orphans_;
  std::vector<RegionId> spare_ids_;
  uint64_t mapped_ = 0;
  uint32_t ids_ = 1;
  Allocation host_memory_{Region{.device = kHost, .initialized = true}};
};

}  // namespace fenceline
