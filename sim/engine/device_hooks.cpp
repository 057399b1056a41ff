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

FENCELINE_EXPORT void fenceline_check_callee(SiteId site, const void* callee) {
  if (machine().image.is_device_function(callee)) return;
  machine().observer.on_stray_access({machine().running().thread, site, false,
                                      StrayAccess::Why::kNotDeviceCode,
                                      reinterpret_cast<uintptr_t>(callee)});
  machine().stop();
}

FENCELINE_EXPORT void fenceline_wait_for_stores(SiteId site) {
  machine().memory.in_flight.wait(machine().running(site).thread.wave);
}

FENCELINE_EXPORT uint64_t fenceline_grid_fact(SiteId site, uint32_t number) {
  using enum abi::GridFact;
  const auto fact = static_cast<abi::GridFact>(number);
  const KernelCall& call = machine().wavefront->call();
  const Cooperation& with = call.cooperation;
  if (fact == kIsCooperative) return with.counter != 0 ? 1 : 0;
  if (fact == kIsMultiGrid) return with.multi_counter != 0 ? 1 : 0;
  if ((fact < kIsMultiGrid ? with.counter : with.multi_counter) == 0) {
    machine().stop(
        {.kind = Incident::Kind::kApiMisuse,
         .what = fact < kIsMultiGrid
                     ? "a grid synchronises, but was not launched by hipLaunchCooperativeKernel"
                     : "a multi-grid group is used in a kernel that was not launched by "
                       "hipLaunchCooperativeKernelMultiDevice",
         .where = machine().running(site),
         .cause = "not-cooperative"});
  }
  switch (fact) {
    case kCounter: return with.counter;
    case kWorkgroups: return call.grid.volume();
    case kMultiCounter: return with.multi_counter;
    case kMultiWorkgroups: return with.workgroups;
    case kGrids: return with.grids;
    case kGridRank: return with.rank;
    case kMultiThreads: return with.threads;
    default: return with.threads_before;
  }
}

FENCELINE_EXPORT const uint64_t* fenceline_shared_values() {
  return machine().shared_values.first.data();
}

FENCELINE_EXPORT uint32_t fenceline_is_private(uintptr_t address) {
  return machine().wavefront->is_private(address, 1) ? 1 : 0;
}

FENCELINE_EXPORT uint32_t fenceline_has_bits(const uint8_t* bytes, uint64_t size) {
  return std::any_of(bytes, bytes + size, [](uint8_t byte) { return byte != 0; }) ? 1 : 0;
}

FENCELINE_EXPORT uint32_t fenceline_wave_slot() { return machine().wavefront->slot(); }

FENCELINE_EXPORT void fenceline_break() {
  fenceline_port.lane->trap = 0;
  std::raise(SIGTRAP);
}

FENCELINE_EXPORT void fenceline_unsupported(SiteId site) {
  machine().refuse(machine().sites[site].text, site);
}

FENCELINE_EXPORT void fenceline_trap(SiteId site, const char* assertion) {
  machine().stop({.kind = Incident::Kind::kProgramFailed,
                  .what = assertion ? fmt::format("device assertion failed: {}", assertion)
                                    : machine().sites[site].text,
                  .where = machine().running(site)});
}

}  // namespace fenceline
