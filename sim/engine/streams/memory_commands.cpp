#include "sim/engine/streams/memory_commands.h"

#include "sim/engine/machine.h"
#include "sim/engine/memory/host_access.h"

namespace fenceline {

void run_lifetime(Machine& machine, const Accessor& by, const Lifetime& lifetime) {
  Allocation& allocation = *lifetime.allocation;
  if (!lifetime.ends) --allocation.pending_allocations;
  if (!lifetime.ends && allocation.freed && allocation.from_graph) {
    machine.strategy().touch({Resource::Kind::kMappings});
    machine.memory().address_space.revive(allocation);
  }
  if (!locate_on_host(machine, by, allocation.base, allocation.size, true)) return;
  if (!lifetime.ends) {
    return machine.observer().on_access({.thread = by.thread,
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
  for (uint64_t row = 0; row < copy.height; ++row) {
    const uintptr_t from = copy.from.address + row * copy.from.pitch;
    const uintptr_t to = copy.to.address + row * copy.to.pitch;
    carry_on_host(machine, by, to, from, copy.width);
  }
}

void run_fill(Machine& machine, const Accessor& by, const Fill& fill) {
  constexpr uint64_t kPieceBytes = 1 << 16;
  const std::vector<uint32_t> piece(std::min(fill.width, kPieceBytes) / 4 + 1, fill.pattern);
  for (uint64_t row = 0; row < fill.height; ++row) {
    const uintptr_t start = fill.to.address + row * fill.to.pitch;
    Allocation* target = locate_on_host(machine, by, start, fill.width, true);
    machine.memory().unwritten.overwrite(start, fill.width);
    for (uint64_t done = 0; done < fill.width; done += kPieceBytes) {
      const uint64_t size = std::min(kPieceBytes, fill.width - done);
      if (target) machine.memory().write(by, *target, start + done, size, piece.data());
      // Zeroing fresh memory then leaves its pages unmapped.
      if (std::memcmp(to_pointer(start + done), piece.data(), size) != 0) {
        std::memcpy(to_pointer(start + done), piece.data(), size);
      }
    }
  }
}

}  // namespace fenceline
