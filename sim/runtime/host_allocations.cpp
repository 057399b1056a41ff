#include "sim/runtime/host_allocations.h"

#include "sim/runtime/process.h"

namespace fenceline {
namespace {

constexpr size_t kMaxHeldBack = 256;
constexpr uint64_t kMaxHeldBytes = uint64_t{16} << 20;

}  // namespace

HostAllocations::HostAllocations(const HostAllocations& parents)
    : by_base_(parents.by_base_), held_back_(parents.held_back_), held_bytes_(parents.held_bytes_) {
  for (auto& [base, allocation] : by_base_)
    allocation = std::make_shared<HostAllocation>(*allocation);
}

// What it overlaps has ended unseen, as the locals of a frame that longjmp has left do.
void HostAllocations::add(const HostAllocation& allocation) {
  auto next = by_base_.lower_bound(allocation.base);
  if (next != by_base_.begin()) {
    const HostAllocation& before = *std::prev(next)->second;
    if (before.base + before.size > allocation.base) --next;
  }
  while (next != by_base_.end() &&
         next->first < allocation.base + std::max<uint64_t>(allocation.size, 1))
    next = by_base_.erase(next);
  by_base_.emplace_hint(next, allocation.base, std::make_shared<HostAllocation>(allocation));
}

void HostAllocations::end(Machine& machine, HostAllocation& allocation, SiteId site) {
  allocation.freed = true;
  allocation.freed_at = site;
  machine.memory().unwritten.overwrite(allocation.base, allocation.size);
  AddressSpace& address_space = machine.memory().address_space;
  while (Allocation* registered =
             address_space.find_adopted_overlap(allocation.base, allocation.size)) {
    machine.strategy().touch({Resource::Kind::kMappings});
    address_space.orphan(*registered, machine.host().thread(), site);
  }
}

void HostAllocations::remove(Machine& machine, uintptr_t base, SiteId site) {
  if (const auto gone = by_base_.extract(base)) end(machine, *gone.mapped(), site);
}

void HostAllocations::quarantine(Machine& machine, uintptr_t base, SiteId site,
                                 void (*release)(void*)) {
  const auto found = by_base_.find(base);
  if (found == by_base_.end()) return release(to_pointer(base));
  HostAllocation& allocation = *found->second;
  if (allocation.freed) {
    Process::of(machine).stop({.kind = Diagnostic::Kind::kProgramFailed,
                               .what = "the program freed host memory twice",
                               .where = machine.running(site),
                               .freed_at = allocation.freed_at});
  }
  end(machine, allocation, site);
  held_back_.emplace_back(base, allocation.size);
  held_bytes_ += allocation.size;
  while (held_back_.size() > kMaxHeldBack || held_bytes_ > kMaxHeldBytes) {
    const auto [oldest, size] = held_back_.front();
    held_back_.pop_front();
    held_bytes_ -= size;
    by_base_.erase(oldest);
    release(to_pointer(oldest));
  }
}

std::shared_ptr<const HostAllocation> HostAllocations::find(uintptr_t address) const {
  const auto next = by_base_.upper_bound(address);
  if (next == by_base_.begin()) return nullptr;
  const auto& found = std::prev(next)->second;
  // The next chunk of the heap has a header first, so nothing else begins at an allocation's end.
  const uint64_t reach = found->size + (found->kind == HostAllocation::Kind::kHeap ? 1 : 0);
  return address - found->base < reach ? found : nullptr;
}

}  // namespace fenceline
