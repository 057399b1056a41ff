// The address space outside its own range: ordinary memory, and the parts that HIP has registered.
#include <algorithm>

#include "sim/engine/memory/address_space.h"

namespace fenceline {

namespace {

// Shared files count as processes with this bit.
constexpr uintptr_t kOfAFile = uintptr_t{1} << 63;

}  // namespace

std::pair<const uintptr_t, OrdinaryMemory::SharedRange>* AddressSpace::shared_range_at(
    uintptr_t address) const {
  const auto next = ordinary_->shared.upper_bound(address);
  if (next == ordinary_->shared.begin()) return nullptr;
  auto& found = *std::prev(next);
  return address - found.first < found.second.size ? &found : nullptr;
}

Allocation& AddressSpace::add_view(uintptr_t base) {
  Allocation& view = views_.emplace_back(Region{.device = kHost,
                                                .process = ordinary_->process,
                                                .initialized = true,
                                                .base = base,
                                                .to_origin = -base});
  view.is_ordinary = true;
  view.signalling_if_any = host_words_;
  return view;
}

Allocation& AddressSpace::host_memory(uintptr_t address) {
  auto* shared = shared_range_at(address);
  if (!shared) {
    if (!ordinary_->view) ordinary_->view = &add_view(-first_origin_in(ordinary_->process));
    return *ordinary_->view;
  }
  auto& [base, range] = *shared;
  Allocation* registered = range.file->registered;
  if (registered && address - base + range.offset < registered->size) {
    if (!range.view || !range.view->backing)
      range.view = &add_mapping(*registered, base - range.offset, registered->size);
  } else if (!range.view || range.view->backing) {
    range.view = &add_view(base - range.offset -
                           (kOfAFile | first_origin_in(ProcessId{range.file->number})));
  }
  return *range.view;
}

uintptr_t AddressSpace::origin_of(uintptr_t address) {
  if (spans(address) || address - abi::kArenaBase < abi::kArenaSize)
    return first_address_of(address);
  const Allocation& view = host_memory(address);
  return view.origin() + (address - view.base);
}

// Processes that register the start of one shared file get the same memory.
Allocation& AddressSpace::adopt(Region region) {
  region.process = ordinary_->process;
  region.is_ordinary = true;
  region.to_origin = origin_of(region.base) - region.base;
  const auto* shared = shared_range_at(region.base);
  SharedFile* file = shared && shared->first == region.base && shared->second.offset == 0
                         ? shared->second.file
                         : nullptr;
  const uint64_t size = region.size;
  if (file) region.size = std::max(size, shared->second.size);
  Allocation* allocation = file && file->registered ? file->registered : &add(region);
  if (file) {
    file->registered = allocation;
    allocation = &add_mapping(*allocation, region.base, std::min(size, allocation->size));
  }
  std::vector<Allocation*>& adopted = ordinary_->adopted;
  return **adopted.insert(std::ranges::upper_bound(adopted, region.base, {}, &Allocation::base),
                          allocation);
}

Allocation* AddressSpace::find_adopted_overlap(uintptr_t address, uint64_t size) const {
  for (Allocation* allocation : ordinary_->adopted) {
    if (address < allocation->base + allocation->size && allocation->base < address + size)
      return allocation;
  }
  return nullptr;
}

void AddressSpace::orphan(Allocation& allocation, Thread by, SiteId site) {
  free(allocation, by, site);
  ordinary_->orphans[allocation.base] = &allocation;
}

Allocation* AddressSpace::find_orphan(uintptr_t address) const {
  const auto next = ordinary_->orphans.upper_bound(address);
  Allocation* allocation = next == ordinary_->orphans.begin() ? nullptr : std::prev(next)->second;
  return allocation && allocation->contains(address, 1) ? allocation : nullptr;
}

bool AddressSpace::forget_orphan(uintptr_t base) { return ordinary_->orphans.erase(base) != 0; }

}  // namespace fenceline
