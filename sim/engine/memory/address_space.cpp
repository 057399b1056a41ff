#include "sim/engine/memory/address_space.h"

#include <sys/mman.h>

#include "sim/support/round_up.h"

namespace fenceline {
namespace {

constexpr uint64_t kHugePage = uint64_t{2} << 20;
// The addresses of freed memory serve again once this much has been freed after it.
constexpr uint64_t kMostHeldBack = uint64_t{256} << 30;
constexpr uint64_t kLargestDense = uint64_t{128} << 20;

bool replace_pages(uintptr_t base, uint64_t size, int sharing) {
  return mmap(to_pointer(base), size, PROT_READ | PROT_WRITE,
              sharing | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
}

}  // namespace

RegionId AddressSpace::take_id() {
  if (spare_ids_.empty()) return RegionId{ids_++};
  const RegionId id = spare_ids_.back();
  spare_ids_.pop_back();
  return id;
}

Allocation& AddressSpace::add(Region region) {
  region.id = take_id();
  Allocation& allocation = allocations_.emplace_back(region);
  observer_.on_region_created(allocation);
  return allocation;
}

// Small allocations share a mapping, because the two system calls cost more than checking them.
bool AddressSpace::map_up_to(uint64_t end) {
  constexpr uint64_t kAtOnce = 64 * kSlotBytes;
  if (end <= mapped_) return true;
  const uint64_t bytes = round_up(end - mapped_, kAtOnce);
  void* const start = to_pointer(range_.base + mapped_);
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (mmap(start, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) != start) return false;
  madvise(start, bytes, MADV_NOHUGEPAGE);
  mapped_ += bytes;
  return true;
}

uintptr_t AddressSpace::take_range(uint64_t body, uint64_t guard, uint64_t alignment) {
  if (std::max(body, alignment) > range_.size) return 0;
  const uintptr_t base = round_up(range_.base + slots_.size() * kSlotBytes + guard, alignment);
  const uint64_t end = base - range_.base + body + guard;
  return end <= range_.size && map_up_to(end) ? base : 0;
}

Allocation* AddressSpace::allocate(Region region) {
  const uint64_t body = std::max(round_up(region.size, kSlotBytes), kSlotBytes);
  const auto spare = spare_.lower_bound(body);
  const uint64_t room = spare != spare_.end() ? spare->first : body;
  region.base = spare != spare_.end()
                    ? spare->second
                    : take_range(body, body, region.size >= kHugePage ? kHugePage : kSlotBytes);
  if (region.base == 0) return nullptr;
  if (spare != spare_.end()) spare_.erase(spare);
  Allocation& allocation = add(region);
  allocation.room = room;
  const size_t first = (region.base - room - range_.base) / kSlotBytes;
  slots_.resize(std::max(slots_.size(), first + 3 * room / kSlotBytes));
  std::fill_n(&slots_[first], 3 * room / kSlotBytes, &allocation);
  // Page faults would dominate the first use. A heap is mostly untouched, and stays sparse.
  if (region.size >= kHugePage && region.size <= kLargestDense)
    madvise(to_pointer(region.base), region.size, MADV_HUGEPAGE);
  return &allocation;
}

Allocation* AddressSpace::reserve(uint64_t size, uint64_t alignment) {
  const uint64_t body = round_up(std::min(size, range_.size), kSlotBytes);
  const uintptr_t base = take_range(body, kSlotBytes, std::max(alignment, kSlotBytes));
  if (base == 0) return nullptr;
  Allocation& reservation = allocations_.emplace_back(
      Region{.process = ordinary_->process, .initialized = true, .base = base, .size = size});
  reservation.is_divided = reservation.is_reservation = true;
  slots_.resize((base - range_.base + body) / kSlotBytes + 1, &reservation);
  return &reservation;
}

bool AddressSpace::make_shareable(Allocation& allocation) const {
  allocation.is_shareable = true;
  return is_shared_ || replace_pages(allocation.base, allocation.size, MAP_SHARED);
}

bool AddressSpace::remap(uintptr_t base, uint64_t size, std::optional<uintptr_t> source) {
  has_mappings_ = true;
  if (is_shared_) {
    remappings_.push_back({base, size, source.value_or(base)});
    return true;
  }
  if (!source) return replace_pages(base, size, MAP_PRIVATE);
  // With an old size of 0, the pages stay where they are as well.
  return mremap(to_pointer(*source), 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, to_pointer(base)) !=
         MAP_FAILED;
}

Allocation& AddressSpace::add_mapping(Allocation& backing, uintptr_t base, uint64_t size) {
  Allocation& mapping = allocations_.emplace_back(static_cast<const Region&>(backing));
  mapping.process = ordinary_->process;
  mapping.base = base;
  mapping.size = std::min(size, backing.size);
  mapping.padding = size - mapping.size;
  mapping.to_origin = backing.origin() - base;
  mapping.backing = &backing;
  backing.signalling();
  mapping.signalling_if_any = backing.signalling_if_any;
  return mapping;
}

void AddressSpace::show_in(Allocation& opening, Allocation& part) {
  Allocation& shown =
      add_mapping(part, opening.base + (part.base - opening.backing->base), part.size);
  shown.process = opening.process;
  shown.opening = &opening;
  opening.is_divided = true;
  opening.parts[shown.base] = part.openings.emplace_back(&shown);
}

Allocation* AddressSpace::open(Allocation& allocation, ProcessId process) {
  const uint64_t body = std::max(round_up(allocation.size, kSlotBytes), kSlotBytes);
  const uintptr_t base = take_range(body, body, kSlotBytes);
  if (base == 0 || !remap(base, body, allocation.base)) return nullptr;
  Allocation& opening = add_mapping(allocation, base, allocation.extent());
  opening.process = process;
  slots_.resize(slots_.size() + 3 * body / kSlotBytes, &opening);
  for (const auto& [start, part] : allocation.parts) show_in(opening, *part);
  return allocation.openings.emplace_back(&opening);
}

Allocation* AddressSpace::map(Allocation& reservation, uintptr_t base, uint64_t size,
                              Allocation& backing, SiteId site) {
  if (!remap(base, size, backing.base)) return nullptr;
  std::erase_if(reservation.parts, [&](const auto& part) {
    return part.first < base + size && base < part.first + part.second->size;
  });
  Allocation& mapping = add_mapping(backing, base, size);
  mapping.is_mapping = true;
  mapping.allocated_at = site;
  return reservation.parts[base] = &mapping;
}

void AddressSpace::unmap(Allocation& mapping, bool is_last, Thread by, SiteId site) {
  mapping.freed_at = site;
  if (is_last) {
    screen_.end(mapping, by);
    observer_.on_region_destroyed(mapping, &by);
    observer_.on_region_created(*mapping.backing);
  }
  mapping.freed = true;
  remap(mapping.base, mapping.extent(), std::nullopt);
}

uint64_t AddressSpace::within_mapping(uintptr_t address, uint64_t size) const {
  const Allocation* first = find_holding(address, 1);
  if (!first || !first->backing || first->contains(address, size)) return size;
  const uintptr_t end = first->base + first->size;
  return find_holding(end, 1) ? end - address : size;
}

Allocation& AddressSpace::carve(Allocation& whole, uintptr_t base, uint64_t size, SiteId site) {
  // Freed parts keep their names until their bytes are used again.
  std::erase_if(whole.parts, [&](const auto& part) {
    return part.second->freed && part.first <= base + size &&
           base <= part.first + part.second->size;
  });
  Allocation& part = add({.device = whole.device,
                          .process = whole.process,
                          .coarse = whole.coarse,
                          .uncached = whole.uncached,
                          .symmetric = true,
                          .base = base,
                          .size = size,
                          .allocated_at = site});
  whole.is_divided = true;
  for (Allocation* opening : whole.openings) {
    if (!opening->freed) show_in(*opening, part);
  }
  return *(whole.parts[base] = &part);
}

Allocation* AddressSpace::part_near(const Allocation& whole, uintptr_t address) {
  if (whole.parts.empty()) return nullptr;
  const auto next = whole.parts.upper_bound(address);
  if (next == whole.parts.begin()) return next->second;
  Allocation* previous = std::prev(next)->second;
  const uintptr_t end = previous->base + previous->size;
  if (address < end || next == whole.parts.end()) return previous;
  return address - end <= next->first - address ? previous : next->second;
}

void AddressSpace::free(Allocation& allocation, Thread by, SiteId site) {
  for (const auto& [base, part] : allocation.parts) {
    if (!part->freed) free(*part, by, site);
  }
  allocation.freed_at = site;
  const bool is_adopted = std::erase(ordinary_->adopted, &allocation) != 0;
  if (allocation.backing) {
    allocation.freed = true;
    return;
  }
  for (Allocation* opening : allocation.openings) {
    if (!opening->freed) free(*opening, by, site);
  }
  screen_.end(allocation, by);
  observer_.on_region_destroyed(allocation, &by);
  allocation.freed = true;
  allocation.written() = {};
  if (allocation.signalling_if_any) allocation.signalling().words.clear();
  if (allocation.room != 0 && !allocation.from_graph && !allocation.is_shareable &&
      allocation.openings.empty())
    hold_back(allocation);
  if (!allocation.symmetric && !is_adopted) {
    madvise(to_pointer(allocation.base), allocation.size,
            allocation.is_shareable || is_shared_ ? MADV_REMOVE : MADV_DONTNEED);
  }
}

void AddressSpace::hold_back(const Allocation& freed) {
  held_back_.push_back(&freed);
  held_bytes_ += freed.room;
  while (held_bytes_ - held_back_.front()->room >= kMostHeldBack) {
    spare_.emplace(held_back_.front()->room, held_back_.front()->base);
    held_bytes_ -= held_back_.front()->room;
    held_back_.pop_front();
  }
}

void AddressSpace::revive(Allocation& allocation) {
  allocation.freed = false;
  allocation.written() = {allocation.size, false};
  observer_.on_region_created(allocation);
}

void AddressSpace::unmap() const { munmap(to_pointer(range_.base), mapped_); }

void AddressSpace::create_shared(Allocation& allocation) {
  allocation.id = take_id();
  observer_.on_region_created(allocation);
}

void AddressSpace::destroy_shared(const Allocation& allocation) {
  observer_.on_region_destroyed(allocation, nullptr);
  spare_ids_.push_back(allocation.id);
}

}  // namespace fenceline
