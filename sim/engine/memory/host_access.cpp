#include "sim/engine/memory/host_access.h"

#include "sim/engine/machine.h"

namespace fenceline {
namespace {

// Cuts the bytes where registered ranges begin and end. `visit` gets each stretch's allocation or
// null, its offset among the bytes, and its size.
template <class Visit>
void for_each_stretch(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                      bool writes, const Visit& visit) {
  if (size == 0) return;
  if (machine.memory().address_space.spans(address))
    return visit(locate_on_host(machine, by, address, size, writes), 0, size);
  for (uint64_t done = 0; done < size;) {
    const uintptr_t start = address + done;
    uint64_t bytes = size - done;
    Allocation* next = machine.memory().address_space.find_adopted_overlap(start, bytes);
    const bool inside = next && next->base <= start;
    if (next) bytes = std::min(bytes, next->base + (inside ? next->size : 0) - start);
    visit(inside ? next : nullptr, done, bytes);
    done += bytes;
  }
}

}  // namespace

Allocation* locate_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                           bool writes) {
  Allocation* allocation = machine.memory().address_space.find(address);
  if (allocation && allocation->process != machine.process().id) {
    machine.observer().on_stray_access({by.thread.id(), by.site, writes,
                                        StrayAccess::Why::kOtherProcess, address, size,
                                        allocation});
    machine.stop();
  }
  if (!allocation || allocation->holds(address, size)) return allocation;
  // The host may use the memory around a registered range as it likes.
  if (!machine.memory().address_space.spans(address)) return nullptr;

  const auto why = allocation->freed ? StrayAccess::Why::kFreed : StrayAccess::Why::kOutside;
  machine.observer().on_stray_access(
      {by.thread.id(), by.site, writes, why, address, size, allocation});
  if (!machine.memory().address_space.is_mapped_around(*allocation, address + size - 1))
    machine.stop();
  return nullptr;
}

void read_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size) {
  const auto report = [&](Allocation* allocation, uint64_t offset, uint64_t bytes) {
    if (allocation) return machine.memory().read(by, *allocation, address + offset, bytes);
    if (machine.memory().repetition)
      machine.memory().show_read(nullptr, address + offset, bytes, by.site);
  };
  for_each_stretch(machine, by, address, size, false, report);
}

void write_on_host(Machine& machine, const Accessor& by, uintptr_t address, uint64_t size,
                   const void* data, const Allocation* source) {
  const auto report = [&](Allocation* allocation, uint64_t offset, uint64_t bytes) {
    const void* part = data ? static_cast<const std::byte*>(data) + offset : nullptr;
    if (allocation)
      return machine.memory().write(by, *allocation, address + offset, bytes, part, source);
    if (machine.memory().repetition) machine.memory().show_write(address + offset, bytes);
  };
  for_each_stretch(machine, by, address, size, true, report);
}

void copy_on_host(Machine& machine, const Accessor& by, uintptr_t to, uintptr_t from,
                  uint64_t size) {
  const auto report = [&](Allocation* source, uint64_t offset, uint64_t bytes) {
    if (source) machine.memory().read_to_copy(by, *source, from + offset, bytes);
    if (!source && machine.memory().repetition)
      machine.memory().show_read(nullptr, from + offset, bytes, by.site);
    if (source && !machine.memory().address_space.find_holding(to + offset, bytes))
      machine.memory().unwritten.notice(*source, from + offset - source->base, bytes);
    write_on_host(machine, by, to + offset, bytes, to_pointer(from + offset), source);
  };
  for_each_stretch(machine, by, from, size, false, report);
}

void carry_on_host(Machine& machine, const Accessor& by, uintptr_t to, uintptr_t from,
                   uint64_t size) {
  copy_on_host(machine, by, to, from, size);
  Memory& memory = machine.memory();
  if (memory.unwritten.tracks) {
    memory.unwritten.copy({by.thread.id(), by.site}, memory.address_space.find_holding(to, size),
                          to, memory.address_space.find_holding(from, size), from, size);
  }
  std::memmove(to_pointer(to), to_pointer(from), size);
}

}  // namespace fenceline
