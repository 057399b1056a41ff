#include "sim/engine/device.h"

#include "sim/engine/launch.h"
#include "sim/engine/machine.h"

namespace fenceline {

Device::Device(Machine& machine, DeviceId id)
    : id(id),
      free_room(machine.options.compute_units),
      peers(machine.options.gpus),
      machine_(machine) {
  add_stream(StreamKind::kNull, 0);
}

Stream& Device::add_stream(StreamKind kind, int priority) {
  machine_.require_roster_room();
  return streams.emplace_back(machine_, *this, kind, priority);
}

HardwareQueue& Device::take_queue(int priority) {
  queues_[priority].resize(machine_.options.hardware_queues);
  HardwareQueue& queue = *std::ranges::min_element(queues_[priority], {}, &HardwareQueue::users);
  has_shared_queue_ |= ++queue.users > 1;
  return queue;
}

const std::vector<uintptr_t>& Device::variables(const LoadedModule& module) {
  std::vector<uintptr_t>& addresses = variables_[&module];
  const std::vector<VariableInfo>& infos = module.manifest.variables;
  if (addresses.size() == infos.size()) return addresses;

  for (const VariableInfo& info : infos) {
    const Block& block = machine_.allocate_or_stop({.kind = RegionKind::kVariable,
                                                    .device = id,
                                                    .coarse = true,
                                                    .initialized = true,
                                                    .size = info.size,
                                                    .name = &info.name});
    if (const void* image = module.abi->variable_images[addresses.size()]) {
      std::memcpy(to_pointer(block.base), image, info.size);
    }
    addresses.push_back(block.base);
  }
  for (size_t i = 0; i < infos.size(); ++i) {
    for (const Relocation& relocation : infos[i].relocations) {
      void* slot = to_pointer(addresses[i] + relocation.offset);
      uintptr_t pointer = 0;
      std::memcpy(&pointer, slot, sizeof pointer);
      pointer += addresses[relocation.target];
      std::memcpy(slot, &pointer, sizeof pointer);
    }
  }
  for (const ManagedVariable& variable : machine_.image.managed) {
    if (variable.on_device.module == &module)
      std::memcpy(to_pointer(addresses[variable.on_device.index]),
                  static_cast<const void*>(variable.on_host), sizeof(void*));
  }
  return addresses;
}

void Device::set_counted(Block& block, bool counted) {
  if (std::exchange(block.counted, counted) == counted) return;
  bytes_allocated_ = counted ? bytes_allocated_ + block.size : bytes_allocated_ - block.size;
}

void Device::give_back(ComputeUnitId unit, const Room& room) {
  free_room[raw(unit)].simd_parts += room.simd_parts;
  free_room[raw(unit)].lds += room.lds;
  for (Stream* stream : dispatching) {
    stream->launch()->offer(unit);
    stream->wake();
  }
}

}  // namespace fenceline
