// What compiled device code calls while a lane runs, other than for plain accesses.
#include <fmt/core.h>

#include <csignal>

#include "sim/engine/machine.h"

namespace fenceline {
namespace {

Machine& machine() { return *Machine::current(); }

}  // namespace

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
