// What compiled device code calls while a lane runs, other than for plain accesses.
#include <fmt/core.h>

#include <csignal>

#include "sim/engine/gpu/launch.h"
#include "sim/engine/gpu/matrix.h"
#include "sim/engine/gpu/workgroup.h"
#include "sim/runtime/process.h"

namespace fenceline {

FENCELINE_EXPORT void fenceline_make_frames(uint64_t size, uint64_t alignment) {
  current_machine()->wavefront()->make_frames(size, alignment);
}

// A loop in a function that was not inlined cannot suspend, so it only pays for more fuel.
FENCELINE_EXPORT void fenceline_refuel(SiteId site) {
  constexpr int64_t kFuel = 1 << 12;
  current_machine()->budget().spend_iterations(kFuel, current_machine()->running(site));
  current_machine()->budget().count_iterations(-fenceline_port.fuel);
  fenceline_port.fuel = kFuel;
}

FENCELINE_EXPORT void fenceline_object_overrun(SiteId site, uint64_t offset, uint64_t size,
                                               uint64_t object_size, uint32_t writes) {
  current_machine()->observer().on_stray_access({current_machine()->running().thread, site,
                                                 writes != 0, StrayAccess::Why::kOutside, offset,
                                                 size, nullptr, object_size});
  current_machine()->stop();
}

FENCELINE_EXPORT void fenceline_check_callee(SiteId site, const void* callee) {
  const Launch& launch = current_machine()->wavefront()->workgroup().launch;
  if (launch.stream.context.process.has_device_function(callee)) return;
  current_machine()->observer().on_stray_access({current_machine()->running().thread, site, false,
                                                 StrayAccess::Why::kNotDeviceCode,
                                                 reinterpret_cast<uintptr_t>(callee)});
  current_machine()->stop();
}

// In a function that was not inlined, whose lanes cannot wait together.
FENCELINE_EXPORT void fenceline_wait_for_stores(SiteId site) {
  current_machine()->memory().in_flight.wait(current_machine()->running(site).thread.wave);
}

FENCELINE_EXPORT uint64_t fenceline_grid_fact(SiteId site, uint32_t number) {
  using enum abi::GridFact;
  const auto fact = static_cast<abi::GridFact>(number);
  const KernelCall& call = current_machine()->wavefront()->call();
  const Cooperation& with = call.cooperation;
  if (fact == kIsCooperative) return with.counter != 0 ? 1 : 0;
  if (fact == kIsMultiGrid) return with.multi_counter != 0 ? 1 : 0;
  if ((fact < kIsMultiGrid ? with.counter : with.multi_counter) == 0) {
    Process::current()->stop(
        {.kind = Diagnostic::Kind::kApiMisuse,
         .what = fact < kIsMultiGrid
                     ? "a grid synchronises, but was not launched by hipLaunchCooperativeKernel"
                     : "a multi-grid group is used in a kernel that was not launched by "
                       "hipLaunchCooperativeKernelMultiDevice",
         .where = current_machine()->running(site),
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

FENCELINE_EXPORT uintptr_t fenceline_allocate(SiteId site, uint64_t size) {
  Machine& machine = *current_machine();
  machine.note_order_observed();
  Device& gpu = machine.wavefront()->workgroup().launch.stream.gpu;
  if (size == 0 || size > gpu.free_bytes()) return 0;
  Allocation& allocation = machine.allocate_or_stop(
      {.device = gpu.id, .coarse = true, .size = size, .allocated_at = site},
      &process_of(*machine.wavefront()));
  allocation.from_kernel = true;
  gpu.set_counted(allocation, true);
  return allocation.base;
}

FENCELINE_EXPORT void fenceline_deallocate(SiteId site, uintptr_t address) {
  if (address == 0) return;
  Machine& machine = *current_machine();
  machine.note_order_observed();
  Allocation* allocation = machine.memory().address_space.find(address);
  if (!allocation || allocation->base != address || !allocation->from_kernel || allocation->freed) {
    Process::current()->stop(
        {.kind = Diagnostic::Kind::kProgramFailed,
         .what = allocation && allocation->freed
                     ? "a kernel freed memory twice"
                     : "a kernel freed an address that no malloc or new in a kernel returned",
         .where = machine.running(site)});
  }
  machine.strategy().touch({Resource::Kind::kMappings});
  machine.device(allocation->device).set_counted(*allocation, false);
  machine.memory().address_space.free(*allocation, machine.wavefront()->thread_after_accesses(),
                                      site);
}

FENCELINE_EXPORT const uint64_t* fenceline_shared_values() {
  return current_machine()->shared_values().first.data();
}

// Called straight after the lanes have shared their operands.
FENCELINE_EXPORT void fenceline_multiply_matrices(uint64_t instruction, void* sums) {
  multiply_matrices(std::bit_cast<abi::MatrixProduct>(instruction),
                    current_machine()->shared_values(), fenceline_port.lane->lane, sums,
                    current_machine()->memory().unwritten);
}

// The first lane goes on first, while the others' operands are still in place.
FENCELINE_EXPORT void fenceline_multiply_scaled(uint64_t instruction) {
  if (fenceline_port.lane->lane == 0)
    multiply_scaled(std::bit_cast<abi::MatrixProduct>(instruction),
                    current_machine()->shared_values(), current_machine()->memory().unwritten);
}

FENCELINE_EXPORT uint32_t fenceline_is_private(uintptr_t address) {
  return current_machine()->wavefront()->is_private(address, 1) ? 1 : 0;
}

FENCELINE_EXPORT uint32_t fenceline_has_bits(const uint8_t* bytes, uint64_t size) {
  return std::any_of(bytes, bytes + size, [](uint8_t byte) { return byte != 0; }) ? 1 : 0;
}

FENCELINE_EXPORT uint32_t fenceline_wave_slot() { return current_machine()->wavefront()->slot(); }

FENCELINE_EXPORT void fenceline_break() {
  fenceline_port.lane->trap = 0;
  std::raise(SIGTRAP);
}

FENCELINE_EXPORT void fenceline_unsupported(SiteId site) {
  Process::current()->refuse(current_machine()->sites()[site].text, site);
}

FENCELINE_EXPORT void fenceline_trap(SiteId site, const char* assertion) {
  Process::current()->stop({.kind = Diagnostic::Kind::kProgramFailed,
                            .what = assertion
                                        ? fmt::format("device assertion failed: {}", assertion)
                                        : current_machine()->sites()[site].text,
                            .where = current_machine()->running(site)});
}

}  // namespace fenceline
