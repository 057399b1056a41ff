// Allocations, at addresses that are the same in every run and are reused only late.
#pragma once

#include <deque>
#include <vector>

#include "sim/abi/abi.h"
#include "sim/engine/memory/allocation.h"
#include "sim/engine/memory/ordinary_memory.h"
#include "sim/engine/memory/screen.h"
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
  AddressSpace(Observer& observer, Screen& screen, AddressRange range)
      : observer_(observer), screen_(screen), range_(range) {}
  AddressSpace(const AddressSpace&) = delete;
  ~AddressSpace() { unmap(); }

  // Whether the address is among those of allocations. Registered host memory is not.
  bool spans(uintptr_t address) const { return address - range_.base < range_.size; }

  // That of the process which is running. Addresses outside the range are looked up there.
  void use(OrdinaryMemory& memory) { ordinary_ = &memory; }
  OrdinaryMemory& ordinary() const { return *ordinary_; }

  // Moves all memory into the file, whose offsets count from the start of the range, so that other
  // processes can map it. Returns false if this computer refuses.
  bool share(int file);
  // Repeats in this process the changes of mappings that others have made since the first `known`.
  bool catch_up(int file, size_t& known) const;

  // Sets the region's id and base. Null if this computer cannot map it.
  Allocation* allocate(Region region);
  // Tracks host memory where it is, for hipHostRegister.
  Allocation& adopt(Region region);
  // Makes some bytes of an allocation an allocation of their own.
  Allocation& carve(Allocation& whole, uintptr_t base, uint64_t size, SiteId site);
  // Addresses with nothing behind them. Null if this computer cannot map them.
  Allocation* reserve(uint64_t size, uint64_t alignment);
  // Lets a new allocation's pages be mapped elsewhere. Returns false if this computer refuses.
  bool make_shareable(Allocation& allocation) const;
  // Gives the allocation an address in another process. Null if that fails.
  Allocation* open(Allocation& allocation, ProcessId process);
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

  // What stands for ordinary memory at this address, for atomics between host threads. Its offsets
  // are the same in all processes that share the memory, and differ otherwise.
  Allocation& host_memory(uintptr_t address);
  // The same number for each address of one byte, in any process.
  uintptr_t origin_of(uintptr_t address);
  // That of address 0 in a process. Addresses have 47 bits, and those above say whose they are.
  static constexpr uintptr_t first_origin_in(ProcessId process) {
    return uintptr_t{raw(process)} << 48;
  }
  // The address at which the bytes of a mapping first appeared. Any other stays as it is.
  uintptr_t first_address_of(uintptr_t address) const {
    const Allocation* found = has_mappings_ && spans(address) ? find(address) : nullptr;
    return found ? found->origin() + (address - found->base) : address;
  }
  // The shared range that has the address, with its start, or null.
  std::pair<const uintptr_t, OrdinaryMemory::SharedRange>* shared_range_at(uintptr_t address) const;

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
  // Makes the pages at `source` appear at `base`, or with no source those that were there before.
  bool remap(uintptr_t base, uint64_t size, std::optional<uintptr_t> source);
  Allocation& add_mapping(Allocation& backing, uintptr_t base, uint64_t size);
  void show_in(Allocation& opening, Allocation& part);
  Allocation& add_view(uintptr_t base);
  void hold_back(const Allocation& freed);
  RegionId take_id();
  Allocation& add(Region region);

  Observer& observer_;
  Screen& screen_;
  const AddressRange range_;
  std::deque<Allocation> allocations_;
  std::vector<Allocation*> slots_;
  std::deque<const Allocation*> held_back_;  // Freed ones, oldest first.
  uint64_t held_bytes_ = 0;
  std::multimap<uint64_t, uintptr_t> spare_;  // The bases of still older ones, by their room.
  OrdinaryMemory* ordinary_ = nullptr;
  struct Remapping {
    uintptr_t base = 0;
    uint64_t size = 0;
    uintptr_t source = 0;
  };
  std::vector<Remapping> remappings_;  // Since it has been shared.
  bool is_shared_ = false;
  bool has_mappings_ = false;
  std::vector<RegionId> spare_ids_;
  uint64_t mapped_ = 0;
  uint32_t ids_ = 1;
  std::deque<Allocation> views_;
  std::shared_ptr<Allocation::Signalling> host_words_ = std::make_shared<Allocation::Signalling>();
};

}  // namespace fenceline
