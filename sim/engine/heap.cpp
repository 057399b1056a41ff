#include "sim/engine/heap.h"

#include <sys/mman.h>

#include "sim/engine/port.h"
#include "sim/engine/round_up.h"

namespace fenceline {

RegionId Heap::take_id() {
  if (spare_ids_.empty()) return RegionId{ids_++};
  const RegionId id = spare_ids_.back();
  spare_ids_.pop_back();
  return id;
}

Block& Heap::add(Region region) {
  region.id = take_id();
  Block& block = blocks_.emplace_back(region);
  observer_.on_region_created(block);
  return block;
}

// Small allocations share a mapping, because the two system calls cost more than checking them.
bool Heap::map_up_to(uint64_t end) {
  constexpr uint64_t kAtOnce = 64 * kSlotBytes;
  if (end <= mapped_) return true;
  const uint64_t bytes = round_up(end - mapped_, kAtOnce);
  void* const start = to_pointer(abi::kHeapBase + mapped_);
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (mmap(start, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) != start) return false;
  madvise(start, bytes, MADV_NOHUGEPAGE);
  mapped_ += bytes;
  return true;
}

Block* Heap::allocate(Region region) {
  const uint64_t body = std::max<uint64_t>((region.size + kSlotBytes - 1) / kSlotBytes, 1);
  const uint64_t bytes = 3 * body * kSlotBytes;
  const uint64_t used = slots_.size() * kSlotBytes;
  if (bytes > abi::kHeapSize - used || !map_up_to(used + bytes)) return nullptr;

  region.base = abi::kHeapBase + used + body * kSlotBytes;
  Block& block = add(region);
  slots_.resize(slots_.size() + 3 * body, &block);
  return &block;
}

Block& Heap::adopt(Region region) {
  // The block may be anywhere, so from now on every host access has to be looked up.
  fenceline_port.host_base = 0;
  fenceline_port.host_span = ~uintptr_t{0};
  const auto next = std::ranges::upper_bound(adopted_, region.base, {}, &Block::base);
  return **adopted_.insert(next, &add(region));
}

Block& Heap::carve(Block& whole, uintptr_t base, uint64_t size, SiteId site) {
  // Freed parts keep their names until their bytes are used again.
  std::erase_if(whole.parts, [&](const auto& part) {
    return part.second->freed && part.first <= base + size &&
           base <= part.first + part.second->size;
  });
  Block& part = add({.device = whole.device,
                     .coarse = whole.coarse,
                     .uncached = whole.uncached,
                     .symmetric = true,
                     .base = base,
                     .size = size,
                     .allocated_at = site});
  return *(whole.parts[base] = &part);
}

Block* Heap::part_near(const Block& whole, uintptr_t address) {
  const auto next = whole.parts.upper_bound(address);
  if (next == whole.parts.begin()) return next->second;
  Block* previous = std::prev(next)->second;
  const uintptr_t end = previous->base + previous->size;
  if (address < end || next == whole.parts.end()) return previous;
  return address - end <= next->first - address ? previous : next->second;
}

void Heap::free(Block& block, Thread by, SiteId site) {
  for (const auto& [base, part] : block.parts) {
    if (!part->freed) free(*part, by, site);
  }
  block.freed_at = site;
  observer_.on_region_destroyed(block, &by);
  block.freed = true;
  block.written = {};
  if (block.signalling_if_any) block.signalling().words.clear();
  if (!block.symmetric && std::erase(adopted_, &block) == 0) {
    madvise(to_pointer(block.base), block.size, MADV_DONTNEED);
  }
}

void Heap::orphan(Block& block, Thread by, SiteId site) {
  free(block, by, site);
  orphans_[block.base] = &block;
}

Block* Heap::find_orphan(uintptr_t address) const {
  const auto next = orphans_.upper_bound(address);
  Block* block = next == orphans_.begin() ? nullptr : std::prev(next)->second;
  return block && block->contains(address, 1) ? block : nullptr;
}

bool Heap::forget_orphan(uintptr_t base) { return orphans_.erase(base) != 0; }

void Heap::revive(Block& block) {
  block.freed = false;
  block.written = {block.size, false};
  observer_.on_region_created(block);
}

void Heap::unmap() const { munmap(to_pointer(abi::kHeapBase), mapped_); }

void Heap::create_shared(Block& block) {
  block.id = take_id();
  observer_.on_region_created(block);
}

void Heap::destroy_shared(const Block& block) {
  observer_.on_region_destroyed(block, nullptr);
  spare_ids_.push_back(block.id);
}

Block* Heap::find_adopted_overlap(uintptr_t address, uint64_t size) const {
  for (Block* block : adopted_) {
    if (address < block->base + block->size && block->base < address + size) return block;
  }
  return nullptr;
}

}  // namespace fenceline
