// What compiled device code calls for a plain access. Most of a run passes through here, so all
// that an access which is in order needs is in this file, to be inlined.
#include "sim/engine/launch.h"
#include "sim/engine/machine.h"

namespace fenceline {

[[gnu::always_inline]] Accessor Wavefront::accessor(SiteId site) {
  return {Thread(workgroup_.group, index_ * kWaveSize + fenceline_port.lane->lane), site, &poller_};
}

[[gnu::always_inline]] Block* Wavefront::usable_block(const Site& site, uintptr_t address,
                                                      uint64_t size) {
  if (Block* block = workgroup_.begin_lds_access(site, address))
    return block->contains(address, size) ? block : nullptr;
  Block* block = machine_.memory.heap.find(address);
  const bool usable =
      block && block->holds(address, size) && workgroup_.launch.stream.gpu.may_access(*block);
  return usable ? block : nullptr;
}

namespace {

[[gnu::always_inline]] inline Block* locate(Machine& machine, const Accessor& by, uintptr_t address,
                                            uint64_t size, bool writes) {
  ++machine.accesses;
  Block* block = machine.wavefront->usable_block(machine.sites[by.site], address, size);
  return block ? block : machine.wavefront->locate(Accessor(by), address, size, writes);
}

void notice_unwritten(Machine& machine, const Block& block, const Access& first, Repeats repeats) {
  const Access span = repeats.span_of(first);
  if (block.written.all(span.offset, span.size)) return;
  repeats.for_each(first, [&](const Access& one) {
    machine.memory.unwritten.notice(block, one.offset, one.size);
  });
}

[[gnu::always_inline]] inline Block* write_bytes(SiteId site, uintptr_t address, uint64_t size,
                                                 const void* data, const Block* source) {
  Machine& machine = *Machine::current();
  const Accessor by = machine.wavefront->accessor(site);
  Block* block = locate(machine, by, address, size, true);
  if (block) {
    machine.memory.write(by, *block, address, size, data, source);
  } else if (by.poller->recording() &&
             (!data || std::memcmp(data, to_pointer(address), size) != 0)) {
    by.poller->spoil();
  }
  return block;
}

}  // namespace

FENCELINE_EXPORT void fenceline_read(SiteId site, uintptr_t address, uint64_t size) {
  if (size == 0) return;
  Machine& machine = *Machine::current();
  const Accessor by = machine.wavefront->accessor(site);
  if (Block* block = locate(machine, by, address, size, false))
    machine.memory.read(by, *block, address, size);
}

FENCELINE_EXPORT void fenceline_read_strided(SiteId site, uintptr_t address, uint64_t size,
                                             int64_t stride, uint64_t count) {
  if (size == 0 || count == 0) return;
  Machine& machine = *Machine::current();
  const Accessor by = machine.wavefront->accessor(site);
  const Block* block = machine.wavefront->usable_block(machine.sites[site], address, size);
  int64_t last = 0;
  if (block && count <= Repeats::kMaxCount && !__builtin_mul_overflow(stride, count - 1, &last) &&
      block->contains(address + last, size) && !by.poller->recording()) {
    const Access first{by.thread, site, false, block, address - block->base, size};
    const Repeats repeats{stride, static_cast<uint32_t>(count)};
    if (!block->written.is_complete()) notice_unwritten(machine, *block, first, repeats);
    machine.accesses += count;
    return machine.observer.on_reads(first, repeats);
  }
  for (; count > 0; --count, address += stride) fenceline_read(site, address, size);
}

FENCELINE_EXPORT void fenceline_write(SiteId site, uintptr_t address, uint64_t size,
                                      const void* data) {
  if (size != 0) write_bytes(site, address, size, data, nullptr);
}

FENCELINE_EXPORT void fenceline_copy(SiteId site, uintptr_t to, uint64_t size, uintptr_t from) {
  if (size == 0) return;
  Machine& machine = *Machine::current();
  const Accessor by = machine.wavefront->accessor(site);
  Block* source = locate(machine, by, from, size, false);
  if (source) machine.memory.read_to_copy(by, *source, from, size);
  if (!write_bytes(site, to, size, to_pointer(from), source) && source)
    machine.memory.unwritten.notice(*source, from - source->base, size);
}

}  // namespace fenceline
