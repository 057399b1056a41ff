#include "sim/engine/streams/context.h"

#include "sim/engine/machine.h"

namespace fenceline {

GpuContext::GpuContext(Machine& machine, HostProcess& process, Device& gpu)
    : process(process), gpu(gpu), peers(machine.options().gpus), machine_(machine) {
  add_stream(StreamKind::kNull, 0);
}

Stream& GpuContext::add_stream(StreamKind kind, int priority) {
  machine_.budget().require_registry_room();
  return *gpu.streams.emplace_back(&streams_.emplace_back(machine_, *this, kind, priority));
}

void GpuContext::drain(std::string_view call) {
  machine_.strategy().touch({Resource::Kind::kStreams, raw(gpu.id), Resource::Use::kShared});
  std::vector<Dependency> work;
  for (const Stream& stream : streams_) {
    if (stream.last()) work.push_back({stream.last()});
  }
  HostThread& self = machine_.host();
  for (const Dependency& dependency : work) self.wait_for(call, dependency);
}

HardwareQueue& GpuContext::take_queue(int priority) {
  queues_[priority].resize(machine_.options().hardware_queues);
  return share_queue(*std::ranges::min_element(queues_[priority], {}, &HardwareQueue::users));
}

HardwareQueue& GpuContext::share_queue(HardwareQueue& queue) {
  has_shared_queue_ |= ++queue.users > 1;
  return queue;
}

const std::vector<uintptr_t>& GpuContext::variables(const LoadedModule& module) {
  std::vector<uintptr_t>& addresses = variables_[&module];
  const std::vector<VariableInfo>& infos = module.manifest.variables;
  if (addresses.size() == infos.size()) return addresses;

  for (const VariableInfo& info : infos) {
    const Allocation& allocation =
        machine_.allocate_or_stop({.kind = RegionKind::kVariable,
                                   .device = gpu.id,
                                   .coarse = true,
                                   .initialized = true,
                                   .size = info.size,
                                   .name = &info.name,
                                   .type = {module.manifest.types, info.type}});
    if (const void* image = module.abi->variable_images[addresses.size()]) {
      std::memcpy(to_pointer(allocation.base), image, info.size);
    }
    addresses.push_back(allocation.base);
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
  for (const ManagedVariable& variable : process.managed) {
    if (variable.on_device.module == &module)
      std::memcpy(to_pointer(addresses[variable.on_device.index]), &variable.address,
                  sizeof variable.address);
  }
  return addresses;
}

}  // namespace fenceline
