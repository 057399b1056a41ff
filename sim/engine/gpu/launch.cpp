#include "sim/engine/gpu/launch.h"

#include <cstring>
#include "sim/engine/machine.h"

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
}

void Launch::offer(ComputeUnitId unit) {
  // A cooperative launch runs in a queue of its own, without the stream's mask.
  if (call.cooperation.counter != 0 || stream.may_use(unit)) units_.push_back(unit);
}

void Launch::type_allocations() const {
  const KernelInfo& kernel = *call.kernel.info;
  for (const PassedPointer& pointer : kernel.pointers) {
    const Argument& argument = kernel.arguments[pointer.argument];
    uintptr_t address = 0;
    if (pointer.offset + sizeof address > argument.size) continue;
    std::memcpy(&address, &call.arguments[argument.offset + pointer.offset], sizeof address);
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

VectorClock Launch::final_clock() const { return complete(retired_, stream.timeline, last_group_); }

void Launch::describe(Stall& stall) const {
  for_each_wavefront([&](const Wavefront& wavefront) { wavefront.describe(stall); });
  if (started_ == call.grid.volume()) return;
  stall.not_resident.push_back(
      {activity, started_, occupancy_.workgroups,
       call.cooperation.counter != 0 ? machine.options().compute_units : stream.compute_units(),
       occupancy_.limited_by});
}

}  // namespace fenceline
