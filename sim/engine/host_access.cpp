#include "sim/engine/host_access.h"

#include "sim/engine/machine.h"

namespace fenceline {

Block* locate_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                      bool writes) {
  Block* block = machine.memory.heap.find(address);
  if (!block || block->holds(address, size)) return block;
  // The host may use the memory around a registered range as it likes.
  if (!Heap::spans(address)) return nullptr;

  const auto why = block->freed ? StrayAccess::Why::kFreed : StrayAccess::Why::kOutside;
  machine.observer.on_stray_access({by.thread.id(), by.site, writes, why, address, size, block});
  if (!machine.memory.heap.is_mapped_around(*block, address + size - 1)) machine.stop();
  return nullptr;
}

}  // namespace fenceline
