#include "sim/engine/streams/memory_commands.h"

#include "sim/engine/machine.h"
#include "sim/engine/memory/host_access.h"

namespace fenceline {
namespace {

// A copy or a fill can use a mapping only if some GPU can.
void check_granted(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                   bool writes) {
  const Allocation* mapping = machine.memory().address_space.find_holding(address, size);
  if (!mapping || !mapping->is_mapping || !mapping->open_to.empty()) return;
  using Why = StrayAccess::Why;
  const Why why = mapping->readable_by.empty() ? Why::kNoPeerAccess : Why::kReadOnly;
  if (writes || why == Why::kNoPeerAccess)
    machine.observer().on_stray_access(
        {by.thread.id(), by.site, writes, why, address, size, mapping});
}

void fill_bytes(Machine& machine, const Accessor& by, uintptr_t start, uint64_t bytes,
                uint32_t pattern) {
  constexpr uint64_t kPieceBytes = 1 << 16;
  const std::vector<uint32_t> piece(std::min(bytes, kPieceBytes) / 4 + 1, pattern);
  Allocation* target = locate_on_host(machine, by, start, bytes, true);
  machine.memory().unwritten.overwrite(start, bytes);
  for (uint64_t done = 0; done < bytes; done += kPieceBytes) {
    const uint64_t size = std::min(kPieceBytes, bytes - done);
    if (target) machine.memory().write(by, *target, start + done, size, piece.data());
    // Zeroing fresh memory then leaves its pages unmapped.
    if (std::memcmp(to_pointer(start + done), piece.data(), size) != 0)
      std::memcpy(to_pointer(start + done), piece.data(), size);
  }
}

}  // namespace

void run_lifetime(Machine& machine, const Accessor& by, const Lifetime& lifetime) {
  Allocation& allocation = *lifetime.allocation;
  if (!lifetime.ends) --allocation.pending_allocations;
  if (!lifetime.ends && allocation.freed && allocation.from_graph) {
    machine.strategy().touch({Resource::Kind::kMappings});
    machine.memory().address_space.revive(allocation);
  }
  if (!locate_on_host(machine, by, allocation.base, allocation.size, true)) return;
  if (!lifetime.ends) {
    return machine.memory().report({.thread = by.thread,
                                    .site = by.site,
                                    .writes = true,
                                    .region = &allocation,
                                    .size = allocation.size,
                                    .only_claims = true});
  }
  machine.strategy().touch({Resource::Kind::kMappings});
  machine.memory().address_space.free(allocation, by.thread, by.site);
}

void run_copy(Machine& machine, const Accessor& by, const Copy& copy) {
  for (const Rows* rows : {&copy.from, &copy.to}) {
    const HostAllocation* host = rows->host.get();
    if (!host || !host->freed) continue;
    machine.stop({FreedHostBuffer{rows == &copy.from, host->kind != HostAllocation::Kind::kHeap,
                                  host->allocated_at, host->freed_at},
                  {by.thread.id(), by.site}});
  }
  const AddressSpace& space = machine.memory().address_space;
  for (uint64_t row = 0; row < copy.extent.rows(); ++row) {
    const uintptr_t from = copy.from.start_of(row, copy.extent);
    const uintptr_t to = copy.to.start_of(row, copy.extent);
    for (uint64_t done = 0; done < copy.extent.width;) {
      const uint64_t size = space.within_mapping(
          to + done, space.within_mapping(from + done, copy.extent.width - done));
      check_granted(machine, by, from + done, size, false);
      check_granted(machine, by, to + done, size, true);
      carry_on_host(machine, by, to + done, from + done, size);
      done += size;
    }
  }
}

void run_fill(Machine& machine, const Accessor& by, const Fill& fill) {
  for (uint64_t row = 0; row < fill.extent.rows(); ++row) {
    const uintptr_t start = fill.to.start_of(row, fill.extent);
    for (uint64_t done = 0; done < fill.extent.width;) {
      const uint64_t size =
          machine.memory().address_space.within_mapping(start + done, fill.extent.width - done);
      check_granted(machine, by, start + done, size, true);
      fill_bytes(machine, by, start + done, size, fill.pattern);
      done += size;
    }
  }
}

}  // namespace fenceline
