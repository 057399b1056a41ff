// What compiled host code calls.
#include "sim/engine/memory/host_access.h"
#include "sim/runtime/process.h"

namespace fenceline {
namespace {

// A host thread that keeps using HIP memory yields after this many accesses.
constexpr uint64_t kAccessesPerTurn = 1 << 16;

// Compiled code leaves this test to the hook, except in loops.
bool is_checked(uintptr_t address) {
  return address - fenceline_port.host_base < fenceline_port.host_span;
}

// Null outside a run. An access that is only reported because of a suspected livelock has no effect
// on it.
Machine* begin_access(uintptr_t address, uintptr_t other) {
  Machine* machine = current_machine();
  if (!machine || (!machine->checks(address) && !machine->checks(other))) return machine;
  machine->budget().count_accesses(1);
  HostThread& host = machine->host();
  if (++host.accesses % kAccessesPerTurn == 0) {
    host.spins = kSpinsPerTurn;
    host.yield();
  }
  // A loop that calls other functions has no known exit, but a plain access is no part of its wait.
  if (!host.poller.recording()) host.leave_wait();
  return machine;
}

}  // namespace

FENCELINE_EXPORT void fenceline_host_read(SiteId site, uintptr_t address, uint64_t size) {
  if (!is_checked(address)) return;
  Machine* machine = begin_access(address, address);
  if (!machine) return;
  read_on_host(*machine, machine->host().accessor(site), address, size);
}

FENCELINE_EXPORT void fenceline_host_write(SiteId site, uintptr_t address, uint64_t size,
                                           const void* data) {
  if (!is_checked(address)) return;
  std::array<uint8_t, abi::kStagingBytes> value;  // Yielding would overwrite the staged value.
  if (data) data = std::memcpy(value.data(), data, size);
  Machine* machine = begin_access(address, address);
  if (!machine) return;
  write_on_host(*machine, machine->host().accessor(site), address, size, data);
}

FENCELINE_EXPORT void fenceline_host_copy(SiteId site, uintptr_t to, uint64_t size,
                                          uintptr_t from) {
  if (!is_checked(to) && !is_checked(from)) return;
  Machine* machine = begin_access(to, from);
  if (!machine) return;
  copy_on_host(*machine, machine->host().accessor(site), to, from, size);
}

// A library may fill a buffer on the host; one that is given a device pointer only passes it on.
FENCELINE_EXPORT void fenceline_host_escape(uintptr_t address) {
  if (!is_checked(address)) return;
  Machine* machine = current_machine();
  Allocation* allocation =
      machine ? machine->memory().address_space.find_holding(address, 1) : nullptr;
  if (allocation) machine->note_order_observed();
  if (allocation && allocation->kind != RegionKind::kDevice)
    allocation->written().set(address - allocation->base,
                              allocation->base + allocation->size - address, true);
}

FENCELINE_EXPORT void fenceline_host_global(uintptr_t address, uint64_t size) {
  if (Machine* machine = current_machine())
    Process::of(*machine).program().host_allocations.add(
        {.kind = HostAllocation::Kind::kGlobal, .base = address, .size = size});
}

FENCELINE_EXPORT void fenceline_host_local(SiteId site, uintptr_t address, uint64_t size) {
  if (Machine* machine = current_machine()) {
    Process::of(*machine).program().host_allocations.add({.kind = HostAllocation::Kind::kLocal,
                                                          .allocated_at = site,
                                                          .base = address,
                                                          .size = size});
  }
}

FENCELINE_EXPORT void fenceline_host_local_end(SiteId site, uintptr_t address) {
  if (Machine* machine = current_machine())
    Process::of(*machine).program().host_allocations.remove(*machine, address,
                                                            machine->host().accessor(site).site);
}

FENCELINE_EXPORT uint64_t fenceline_host_atomic(SiteId site, uintptr_t address, uint64_t value,
                                                uint64_t compare) {
  Machine& machine = *current_machine();
  HostThread& host = machine.host();
  const Site& info = machine.sites()[site];
  const Accessor by = host.accessor(site);
  const AtomicOperands operands{value, compare,
                                machine.memory().unwritten.tracks ? &host.taints : nullptr};
  if (machine.hosts_started() == 1 && !machine.memory().address_space.find(address)) {
    return machine.memory().private_atomic(by, address, operands);
  }
  machine.note_order_observed();
  if (machine.sites().user_frame(site)) fenceline_port.call_site = raw(site);
  host.about_to_poll = info.op != Op::kStore;
  host.spin();
  host.about_to_poll = false;
  host.just_signalled = info.op != Op::kLoad;

  Allocation* allocation = locate_on_host(machine, by, address, info.size, info.op != Op::kLoad);
  SharedLoad shared;
  const uint64_t result = machine.memory().atomic(
      by, allocation ? *allocation : machine.memory().address_space.host_memory(address), address,
      operands, shared);
  ++by.thread.group().now;
  return result;
}

FENCELINE_EXPORT void fenceline_host_fence(SiteId site) {
  Machine& machine = *current_machine();
  HostThread& host = machine.host();
  if (machine.sites()[site].order == Order::kSeqCst) host.spin();
  machine.memory().fence({host.thread().group(), 0, lane_bit(0)}, site);
}

// An iteration has left unchanged the private state that steers its loop.
// Returns how many more to skip.
FENCELINE_EXPORT uint64_t fenceline_host_back_edge(SiteId site, uint64_t wanted, uint64_t budget) {
  return current_machine()->host().back_edge(site, wanted, budget);
}

FENCELINE_EXPORT void fenceline_host_loop_changed() {
  current_machine()->host().poller.note_change();
}

FENCELINE_EXPORT void fenceline_host_loop_exit(SiteId site) {
  Machine& machine = *current_machine();
  machine.host().poller.leave_loops_before(machine.sites()[site].position + 1);
  if (machine.sites()[site].polls) machine.host().leave_wait();
}

// For a call that a prebuilt library would make to AMD's runtime.
FENCELINE_EXPORT void fenceline_refuse_call(const char* name) { Process::current()->refuse(name); }

FENCELINE_EXPORT void fenceline_host_unsupported(SiteId site) {
  Machine& machine = *current_machine();
  Process::of(machine).refuse(machine.sites()[site].text,
                              machine.sites().user_frame(site) ? site : kNoSite);
}

}  // namespace fenceline
