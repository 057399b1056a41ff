#include "sim/engine/gpu/launch.h"

#include <cstring>
#include "sim/engine/machine.h"
#include "sim/engine/streams/context.h"

namespace fenceline {

Launch::Launch(Machine& machine, Stream& stream, ActivityId activity, KernelCall given,
               const VectorClock& start)
    : machine(machine),
      stream(stream),
      activity(activity),
      call(std::move(given)),
      start(start),
      occupancy_(
          occupancy(machine.model(), *call.kernel.info, call.block.volume(), call.dynamic_lds)),
      retired_(start) {
  for (uint32_t unit = 0; unit < machine.options().compute_units; ++unit)
    offer(ComputeUnitId{unit});
  stream.gpu.dispatching.push_back(&stream);
  type_allocations();
  note_use_of_order();
  if (machine.memory().screen.is_on()) describe_to_screen();
  for (uint32_t thread = 0; thread < call.block.volume(); ++thread) {
    const Dim3 id = call.block.coordinates(thread);
    first_lanes.push_back({.local_id = {static_cast<uint16_t>(id.x), static_cast<uint16_t>(id.y),
                                        static_cast<uint16_t>(id.z)},
                           .lane = static_cast<uint8_t>(thread % call.kernel.info->wave_size)});
  }
}

// A run that is screened can be repeated.
bool Launch::suits_wave_code(uint32_t lanes) const {
  constexpr uint64_t kInstructionsToTell = 1000;
  const MachineOptions& options = machine.options();
  return call.kernel.wave_entry && screened.is_screened() && machine.memory().screen.is_on() &&
         options.screen.uses_wave_code && !options.screen.expects_races &&
         raw(options.screen.in_lane_code) != call.kernel.info->first_site &&
         !options.tracks_unwritten && options.give_up.wait == 0 &&
         !machine.livelocks().is_in_charge() && lanes >= options.screen.fewest_lanes &&
         wave_instructions < kInstructionsToTell + lane_instructions / options.screen.fewest_lanes;
}

uintptr_t Launch::pointer_in(const Argument& argument, uint64_t offset) const {
  uintptr_t address = 0;
  if (offset + sizeof address <= argument.size)
    std::memcpy(&address, &call.arguments[argument.offset + offset], sizeof address);
  return address;
}

void Launch::note_use_of_order() const {
  const KernelInfo& kernel = *call.kernel.info;
  std::optional<uint8_t> size;
  for (uint32_t i = 0; i < kernel.sites && kernel.has_atomics; ++i) {
    const Site& site = machine.sites()[SiteId{kernel.first_site + i}];
    const bool sums = site.op == Op::kRmw && (site.rmw == Rmw::kAdd || site.rmw == Rmw::kSub) &&
                      site.result_ignored && site.order == Order::kRelaxed &&
                      std::exchange(size, site.size).value_or(site.size) == site.size;
    if ((is_atomic(site.op) && !sums) || site.op == Op::kFence)
      return machine.note_order_observed();
  }
  if (!kernel.has_atomics) return;
  // That a peer's memory is freed under them shows only in a schedule where that comes first.
  if (std::ranges::count(stream.context.peers, true) != 0) machine.note_order_observed();
  machine.note_sums_in(stream.timeline);
}

void Launch::describe_to_screen() {
  const KernelInfo& kernel = *call.kernel.info;
  const SiteTable& sites = machine.sites();
  bool orders =
      sites.has_weak_accesses() || sites.has_cache_bits() || machine.memory().unwritten.tracks;
  bool polls = false;
  bool uses_results = false;
  for (uint32_t i = 0; i < kernel.sites && kernel.has_atomics; ++i) {
    const Site& site = sites[SiteId{kernel.first_site + i}];
    const bool counts =
        site.op == Op::kRmw && site.order == Order::kRelaxed &&
        site.scope >= (site.shared_variable < 0 ? Scope::kAgent : Scope::kWorkgroup);
    orders |= (is_atomic(site.op) && !counts) || site.op == Op::kFence ||
              site.op == Op::kWaveBarrier || site.op == Op::kOrderTransfers || site.in_transfer;
    polls |= site.op == Op::kBackEdge && site.polls;
    uses_results |= counts && !site.result_ignored;
  }
  // On hardware, even a relaxed count orders what its readers do next.
  const bool may_wait = polls || machine.options().screen.expects_races;
  screened.only_counts = !orders && !(may_wait && uses_results);
  screened.synchronises = kernel.has_atomics && !screened.only_counts;

  screens_variable.assign(kernel.shared_variables.size(), true);
  for (uint32_t i = 0; i < kernel.sites && !screens_variable.empty(); ++i) {
    const Site& site = sites[SiteId{kernel.first_site + i}];
    if (site.op == Op::kLoadToLds) screens_variable.assign(screens_variable.size(), false);
    if (is_atomic(site.op) && site.shared_variable >= 0 && screened.synchronises)
      screens_variable[site.shared_variable] = false;
  }

  for (const Argument& argument : kernel.arguments) {
    for_each_lane(argument.written_words, [&](uint32_t word) {
      const uintptr_t address = pointer_in(argument, word * sizeof(uintptr_t));
      if (const Allocation* allocation = machine.memory().address_space.find(address))
        screened.written.push_back(allocation->id);
    });
  }
}

void Launch::offer(ComputeUnitId unit) {
  // A cooperative launch runs in a queue of its own, without the stream's mask.
  if (call.cooperation.counter != 0 || stream.may_use(unit)) units_.push_back(unit);
}

void Launch::type_allocations() const {
  const KernelInfo& kernel = *call.kernel.info;
  for (const PassedPointer& pointer : kernel.pointers) {
    const uintptr_t address = pointer_in(kernel.arguments[pointer.argument], pointer.offset);
    if (Allocation* allocation = machine.memory().address_space.find_holding(address, 1))
      allocation->note_type(address - allocation->base,
                            {call.kernel.module->manifest.types, pointer.pointee});
  }
}

void Launch::dispatch() {
  const Room& need = occupancy_.per_workgroup;
  while (may_dispatch()) {
    const ComputeUnitId unit = units_.front();
    units_.pop_front();
    if (!stream.gpu.take(unit, need)) continue;
    units_.push_back(unit);

    machine.budget().require_registry_room();
    auto workgroup = std::make_unique<Workgroup>(*this, started_, unit);
    last_group_ = workgroup->group.id;
    resident_.emplace_hint(resident_.end(), started_++, std::move(workgroup));
  }
  const bool all_started = started_ == call.grid.volume();
  if (all_started) std::erase(stream.gpu.dispatching, &stream);
  // The order of launches matters only when they compete for room.
  contended_ |= !all_started;
  machine.strategy().touch({Resource::Kind::kRoom, raw(stream.device),
                            contended_ ? Resource::Use::kExclusive : Resource::Use::kShared});
}

void Launch::retire(Workgroup& workgroup) {
  fenceline::retire(workgroup.group, retired_);
  const ComputeUnitId unit = workgroup.compute_unit;
  resident_.erase(machine.registry()[workgroup.group.id].index);
  machine.strategy().touch({Resource::Kind::kRoom, raw(stream.device), Resource::Use::kShared});
  stream.gpu.give_back(unit, occupancy_.per_workgroup);
  if (finished()) stream.wake();
}

VectorClock Launch::final_clock() const {
  return complete(retired_, machine.registry(), last_group_);
}

void Launch::describe(Stall& stall) const {
  for_each_wavefront([&](const Wavefront& wavefront) { wavefront.describe(stall); });
  if (started_ == call.grid.volume()) return;
  stall.not_resident.push_back(
      {activity, started_, occupancy_.workgroups,
       call.cooperation.counter != 0 ? machine.options().compute_units : stream.compute_units(),
       occupancy_.limited_by});
}

}  // namespace fenceline
