// Allocations, at addresses that are the same in every run and are never reused.
#pragma once

#include <deque>
#include <vector>

#include "sim/engine/block.h"
#include "sim/model/abi.h"
#include "sim/model/observer.h"

namespace fenceline {

// Each allocation lies between two guard zones, at least as large as itself, that belong to it.
// They are mapped, so that a run can go on after an access that is out of bounds.
class Heap {
 public:
  explicit Heap(Observer& observer) : observer_(observer) {}

  // Whether the address is among those of allocations. Registered host memory is not.
  static bool spans(uintptr_t address) { return address - abi::kHeapBase < abi::kHeapSize; }

  // Sets the region's id and base. Null if this computer cannot map it.
  Block* allocate(Region region);
  // Tracks host memory where it is, for hipHostRegister.
  Block& adopt(Region region);
  // Makes some bytes of an allocation a block of their own.
  Block& carve(Block& whole, uintptr_t base, uint64_t size, SiteId site);
  void free(Block& block, Thread by, SiteId site);
  void revive(Block& block);
  // Frees registered memory whose own life has ended. Unregistering it is still allowed.
  void orphan(Block& block, Thread by, SiteId site);
  Block* find_orphan(uintptr_t address) const;
  bool forget_orphan(uintptr_t base);

  // Gives the addresses back, for another heap in this process. This one is of no use after that.
  void unmap() const;

  // Workgroups own their LDS blocks; the heap only numbers and announces them.
  void create_shared(Block& block);
  void destroy_shared(const Block& block);

  // The block, live or freed, to whose bytes or guard zones the address belongs.
  Block* find(uintptr_t address) const {
    Block* block = find_whole(address);
    return block && !block->parts.empty() ? part_near(*block, address) : block;
  }
  // The live block that holds all the bytes, or null.
  Block* find_holding(uintptr_t address, uint64_t size) const {
    Block* block = find(address);
    return block && block->holds(address, size) ? block : nullptr;
  }
  // The same as `find`, but never a carved part.
  Block* find_whole(uintptr_t address) const {
    const uintptr_t slot = (address - abi::kHeapBase) / kSlotBytes;
    return slot < slots_.size() ? slots_[slot] : find_adopted(address);
  }
  // The lowest block of registered host memory that has any of the bytes, or null.
  Block* find_adopted_overlap(uintptr_t address, uint64_t size) const;

  // Ordinary host memory, for atomics between host threads.
  Block& host_memory() { return host_memory_; }

  // Whether an access that strays from the block to this address still finds memory there.
  bool is_mapped_around(const Block& block, uintptr_t address) const {
    return find_whole(address) == find_whole(block.base);
  }

  std::deque<Block>& blocks() { return blocks_; }

 private:
  static constexpr uint64_t kSlotBytes = uint64_t{1} << 20;

  Block* find_adopted(uintptr_t address) const { return find_adopted_overlap(address, 1); }
  static Block* part_near(const Block& whole, uintptr_t address);
  bool map_up_to(uint64_t end);
  RegionId take_id();
  Block& add(Region region);

  Observer& observer_;
  std::deque<Block> blocks_;
  std::vector<Block*> slots_;
  std::vector<Block*> adopted_;  // By address.
  std::map<uintptr_t, Block*> orphans_;
  std::vector<RegionId> spare_ids_;
  uint64_t mapped_ = 0;
  uint32_t ids_ = 1;
  Block host_memory_{Region{.device = kHost, .initialized = true}};
};

}  // namespace fenceline
