// What compiled device code calls while a lane runs.
#include <fmt/core.h>

#include <csignal>

#include "sim/engine/machine.h"

namespace fenceline {
namespace {

Machine& machine() { return *Machine::current(); }

void write(uintptr_t address, uint64_t size, const void* data, SiteId site, const Block* source) {
  Wavefront& wavefront = *machine().wavefront;
  const Accessor by = wavefront.accessor(site);
  ++machine().accesses;
  if (Block* block = wavefront.locate(by, address, size, true)) {
    machine().memory.write(by, *block, address, size, data, source);
  } else if (by.poller->recording() &&
             (!data || std::memcmp(data, to_pointer(address), size) != 0)) {
    by.poller->spoil();
  }
}

Block* read(uintptr_t address, uint64_t size, SiteId site) {
  Wavefront& wavefront = *machine().wavefront;
  const Accessor by = wavefront.accessor(site);
  ++machine().accesses;
  Block* block = wavefront.locate(by, address, size, false);
  if (block) machine().memory.read(by, *block, address, size, machine().sites[site].typed);
  return block;
}

}  // namespace

FENCELINE_EXPORT void fenceline_read(SiteId site, uintptr_t address, uint64_t size) {
  if (size != 0) read(address, size, site);
}

// The bytes have just been read, as part of a copy, and that read has been checked.
FENCELINE_EXPORT void fenceline_use(SiteId site, uintptr_t address, uint64_t size) {
  Wavefront& wavefront = *machine().wavefront;
  if (const Block* block = wavefront.block_holding(address, size)) {
    machine().observer.on_use(
        {wavefront.accessor(site).thread, site, false, true, block, address - block->base, size});
  }
}

FENCELINE_EXPORT void fenceline_write(SiteId site, uintptr_t address, uint64_t size,
                                      const void* data) {
  if (size != 0) write(address, size, data, site, nullptr);
}

FENCELINE_EXPORT void fenceline_copy(SiteId site, uintptr_t to, uint64_t size, uintptr_t from) {
  if (size != 0) write(to, size, to_pointer(from), site, read(from, size, site));
}

FENCELINE_EXPORT void* fenceline_frame(uint64_t size, uint64_t alignment) {
  return machine().wavefront->allocate_frame(size, alignment);
}

// A loop in a function that was not inlined cannot suspend, so it only pays for more fuel.
FENCELINE_EXPORT void fenceline_refuel(SiteId site) {
  constexpr int64_t kFuel = 1 << 12;
  machine().spend_iterations(kFuel, machine().running(site));
  machine().iterations += -fenceline_port.fuel;
  fenceline_port.fuel = kFuel;
}

FENCELINE_EXPORT void fenceline_object_overrun(SiteId site, uint64_t offset, uint64_t size,
                                               uint64_t object_size, uint32_t writes) {
  machine().observer.on_stray_access({machine().running().thread, site, writes != 0,
                                      StrayAccess::Why::kOutside, offset, size, nullptr,
                                      object_size});
  machine().stop();
}

FENCELINE_EXPORT void fenceline_break() {
  fenceline_port.lane->trap = 0;
  std::raise(SIGTRAP);
}

FENCELINE_EXPORT void fenceline_unsupported(SiteId site) {
  machine().stop({.kind = Incident::Kind::kUnsupported,
                  .what = machine().sites[site].text,
                  .where = machine().running(site)});
}

FENCELINE_EXPORT void fenceline_trap(SiteId site, const char* assertion) {
  machine().stop({.kind = Incident::Kind::kProgramFailed,
                  .what = assertion ? fmt::format("device assertion failed: {}", assertion)
                                    : machine().sites[site].text,
                  .where = machine().running(site)});
}

}  // namespace fenceline
