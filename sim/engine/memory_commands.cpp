#include "sim/engine/memory_commands.h"

#include <fmt/format.h>

#include "sim/engine/host_access.h"
#include "sim/engine/machine.h"

namespace fenceline {

void run_lifetime(Machine& machine, const Accessor& by, const Lifetime& lifetime) {
  Block& block = *lifetime.block;
  if (!lifetime.ends) --block.pending_allocations;
  if (!lifetime.ends && block.freed && block.from_graph) {
    machine.strategy.touch({Resource::Kind::kMappings});
    machine.memory.heap.revive(block);
  }
  if (!locate_on_host(machine, by, block.base, block.size, true)) return;
  if (!lifetime.ends) {
    return machine.observer.on_access({.thread = by.thread,
                                       .site = by.site,
                                       .writes = true,
                                       .region = &block,
                                       .size = block.size,
                                       .only_claims = true});
  }
  machine.strategy.touch({Resource::Kind::kMappings});
  machine.memory.heap.free(block, by.thread, by.site);
}

void run_copy(Machine& machine, const Accessor& by, const Copy& copy) {
  for (const auto& [host, role] :
       {std::pair{copy.from.host.get(), "source"}, {copy.to.host.get(), "destination"}}) {
    if (!host || !host->freed) continue;
    machine.stop({.kind = Incident::Kind::kApiUseAfterFree,
                  .what = fmt::format("by the time that this copy runs, its {} is {}", role,
                                      host->kind == HostAllocation::Kind::kHeap
                                          ? "host memory that has been freed"
                                          : "a local variable that has gone out of scope"),
                  .where = {by.thread.id(), by.site},
                  .cause = "freed",
                  .allocated_at = host->allocated_at,
                  .freed_at = host->freed_at});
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
    Block* target = locate_on_host(machine, by, start, fill.width, true);
    machine.memory.unwritten.overwrite(start, fill.width);
    for (uint64_t done = 0; done < fill.width; done += kPieceBytes) {
      const uint64_t size = std::min(kPieceBytes, fill.width - done);
      if (target) machine.memory.write(by, *target, start + done, size, piece.data());
      // Zeroing fresh memory then leaves its pages unmapped.
      if (std::memcmp(to_pointer(start + done), piece.data(), size) != 0) {
        std::memcpy(to_pointer(start + done), piece.data(), size);
      }
    }
  }
}

}  // namespace fenceline
