#include "sim/threaded/memory.h"

#include <sys/mman.h>

#include <cstring>

namespace fenceline::threaded {
namespace {

constexpr int kMapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* pointer(uintptr_t address) { return std::bit_cast<void*>(address); }

std::optional<uint64_t> value_to_write(const Atomic& operation, uint64_t old) {
  switch (operation.kind) {
    case Atomic::Kind::kLoad: return std::nullopt;
    case Atomic::Kind::kStore: return operation.operand;
    case Atomic::Kind::kUpdate: return operation.update(old, operation.operand);
    default: return old == operation.expected ? std::optional(operation.operand) : std::nullopt;
  }
}

}  // namespace

Memory::Memory(Observer& observer)
    : observer_(observer),
      arena_(std::bit_cast<uintptr_t>(mmap(nullptr, kArenaBytes, PROT_NONE, kMapping, -1, 0))) {}

Region& Memory::add(Region region) {
  region.id = static_cast<RegionId>(all_.size() + 1);

  observer_.on_region_created(all_.emplace_back(region));
  return all_.back();
}

// The first free addresses at or after `from`, which is in no live allocation, made accessible.
std::optional<uintptr_t> Memory::find_room(uintptr_t from, uint64_t span) const {
  for (auto one = wholes_.lower_bound(from); one != wholes_.end() && one->first < from + span;
       ++one) {
    if (!one->second->freed) from = one->first + span_for(one->second->size);
  }
  if (from + span > arena_ + kArenaBytes ||
      mprotect(pointer(from), span, PROT_READ | PROT_WRITE) != 0)
    return std::nullopt;
  return from;
}

// A freed address is used again only when all others have been, so that a stale pointer is seen.
void* Memory::allocate(DeviceId gpu, uint64_t bytes, SiteId site) {
  if (bytes > kArenaBytes) return nullptr;
  const uint64_t span = span_for(bytes);
  std::optional<uintptr_t> room = find_room(next_, span);
  if (!room) room = find_room(first_, span);
  if (!room) return nullptr;
  const uintptr_t base = *room;
  next_ = base + span;
  for (Regions* freed : {&wholes_, &parts_})
    freed->erase(freed->lower_bound(base), freed->lower_bound(next_));
  wholes_[base] = &add({.device = gpu, .base = base, .size = bytes, .allocated_at = site});
  return pointer(base);
}

void Memory::carve(uintptr_t start, uint64_t bytes, SiteId site) {
  parts_.erase(parts_.lower_bound(start), parts_.upper_bound(start + bytes));
  const DeviceId gpu = at_or_before(wholes_, start)->device;
  parts_[start] =
      &add({.device = gpu, .symmetric = true, .base = start, .size = bytes, .allocated_at = site});
}

void Memory::destroy(Region& region, Thread by, SiteId site) {
  if (region.freed) return;
  region.freed_at = site;
  observer_.on_region_destroyed(region, &by);
  region.freed = true;
  forget_words(region.base, region.size);
}

void Memory::free(uintptr_t start, bool carved, Thread by, SiteId site) {
  if (carved) return destroy(*parts_.at(start), by, site);
  Region& whole = *wholes_.at(start);
  for (auto part = parts_.lower_bound(start);
       part != parts_.end() && part->first <= start + whole.size; ++part)
    destroy(*part->second, by, site);
  destroy(whole, by, site);
  // A new mapping gives back the page tables too. It stays accessible, because an access is
  // carried out after it has been checked, without the lock.
  (void)mmap(pointer(start), span_for(whole.size), PROT_READ | PROT_WRITE, kMapping | MAP_FIXED, -1,
             0);
}

Region* Memory::at_or_before(const Regions& regions, uintptr_t address) {
  const auto next = regions.upper_bound(address);
  return next == regions.begin() ? nullptr : std::prev(next)->second;
}

// Once an allocation has been carved up, only its parts count.
const Region* Memory::nearest(uintptr_t address) const {
  const Region* whole = at_or_before(wholes_, address);
  const Region* part = at_or_before(parts_, address);
  return whole && part && part->base >= whole->base ? part : whole;
}

const Region* Memory::find(uintptr_t address, uint64_t size) const {
  const Region* region = nearest(address);
  return region && !region->freed && region->contains(address, size) ? region : nullptr;
}

const Region* Memory::locate(Thread thread, SiteId site, uintptr_t address, uint64_t size,
                             bool writes) {
  if (const Region* region = find(address, size)) return region;
  using Why = StrayAccess::Why;
  const Region* near = nearest(address);
  // The far half of a guard belongs to the allocation that follows it.
  const auto next = wholes_.upper_bound(address);
  if (next != wholes_.end() && next->first - address <= kGuardBytes / 2) near = next->second;
  const Why why = !near ? Why::kUnmapped : near->freed ? Why::kFreed : Why::kOutside;
  observer_.on_stray_access({thread.id(), site, writes, why, address, size, near});
  return nullptr;
}

void Memory::forget_words(uintptr_t address, uint64_t size) {
  auto word = words_.lower_bound(address - address % sizeof(uint64_t));
  while (word != words_.end() && word->first < address + size)
    word = word->first + word->second.first > address ? words_.erase(word) : std::next(word);
}

bool Memory::access(Thread thread, SiteId site, uintptr_t address, uint64_t size, bool writes) {
  if (size == 0 || !holds(address)) return true;
  const Region* region = locate(thread, site, address, size, writes);
  if (!region) return false;
  observer_.on_access({thread, site, writes, region, address - region->base, size});
  if (writes) forget_words(address, size);
  return true;
}

std::optional<Memory::Outcome> Memory::atomic(Thread thread, SiteId site, const Atomic& operation,
                                              std::optional<StoreId>& last_read) {
  const auto address = reinterpret_cast<uintptr_t>(operation.address);
  const Region* region =
      locate(thread, site, address, operation.size, operation.kind != Atomic::Kind::kLoad);
  if (!region) return std::nullopt;
  uint64_t old = 0;
  std::memcpy(&old, operation.address, operation.size);
  const std::optional<uint64_t> written = value_to_write(operation, old);
  StoreHistory& history =
      words_.try_emplace(address, operation.size, StoreHistory(old)).first->second.second;
  const size_t newest = history.size() - 1;
  Outcome outcome{old,
                  written && *written != old,
                  {site, *region, address - region->base, operation.size, old}};
  if (const Store& store = history[newest]; store.id != kNoStore)
    outcome.word.last_writer = {store.writer.stamp.first_thread(), store.writer.site};
  if (!written && last_read == history[newest].id) return outcome;
  last_read = written ? std::nullopt : std::optional(history[newest].id);

  const bool failed = operation.kind == Atomic::Kind::kCompareAndSwap && !written;
  AtomicAccess access{thread,
                      site,
                      order_of(failed ? operation.failure_order : operation.order),
                      scope_of(operation.scope),
                      false,
                      region->device};
  // Of the adds, only a put_signal's is known to drop its result.
  const ThreadState* state = thread.state_if_any();
  if (operation.adds && state && state->payload != kNoPayload) access.adds = operation.operand;
  AtomicDetail detail{access.order, access.scope, operation.kind != Atomic::Kind::kStore};
  if (detail.reads) {
    detail.read_from = history[newest].id;
    detail.value_read = old;
    history.acquire(newest, access);
  }
  if (written) {
    detail.wrote = StoreId{++stores_};
    detail.value_written = *written;
  }
  observer_.on_access({thread, site, written.has_value(), region, address - region->base,
                       operation.size, nullptr, &detail});
  if (written) {
    history.append(*written, detail.wrote, detail.reads, access, seq_cst);
    std::memcpy(operation.address, &*written, operation.size);
  } else {
    history.note_read(newest, access, seq_cst);
  }
  ++thread.group().now;
  return outcome;
}

}  // namespace fenceline::threaded
