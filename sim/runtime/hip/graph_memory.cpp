#include "sim/runtime/hip/graph_memory.h"

#include "sim/runtime/hip/allocation.h"

using namespace fenceline;
using hip::Call;

namespace {

struct GraphMemory {
  struct Use {
    std::set<const Allocation*> held;  // Launched since the last trim, or still in use.
    uint64_t most_used = 0;
    uint64_t most_reserved = 0;

    uint64_t bytes(bool only_in_use) const {
      uint64_t sum = 0;
      for (const Allocation* one : held) sum += one->counted || !only_in_use ? one->size : 0;
      return sum;
    }
  };

  std::map<DeviceId, Use> uses;
  std::set<const Allocation*> with_free_node;
};

GraphMemory::Use* graph_memory_of(Call& call, int ordinal) {
  const GpuContext* context = call.context(ordinal);
  return context ? &call.process.state<GraphMemory>().uses[context->gpu.id] : nullptr;
}

}  // namespace

hip::NodeWork hip::allocation_work(Call& call, hipMemAllocNodeParams* parameters) {
  if (!call.require(parameters && parameters->bytesize != 0,
                    "the parameters are null, or the size is 0"))
    return {};
  const GpuContext* owner = owner_of(call, parameters->poolProps);
  call.require(parameters->accessDescs || parameters->accessDescCount == 0,
               "the list of GPUs is null");
  Allocation* allocation = call.failed()
                               ? nullptr
                               : allocate_on(call, owner->gpu, &parameters->dptr,
                                             {.coarse = true, .size = parameters->bytesize});
  if (!allocation) return {};
  for (const hipMemAccessDesc& access :
       std::span(parameters->accessDescs, parameters->accessDescCount)) {
    if (const GpuContext* peer = gpu_at(call, access.location);
        peer && access.flags != hipMemAccessFlagsProtNone)
      allocation->open_to.insert(peer->gpu.id);
  }
  return {Lifetime{allocation}, hipGraphNodeTypeMemAlloc, *parameters};
}

hip::NodeWork hip::free_work(Call& call, void* pointer) {
  Allocation* allocation =
      call.machine.memory().address_space.find_whole(reinterpret_cast<uintptr_t>(pointer));
  call.require(allocation && allocation->from_graph && to_pointer(allocation->base) == pointer,
               "no graph has allocated that address");
  call.require(!call.process.state<GraphMemory>().with_free_node.contains(allocation),
               "a node frees that memory already");
  return {Lifetime{allocation, true}, hipGraphNodeTypeMemFree};
}

void hip::note_graph_memory(const Call& call, const NodeWork& work) {
  const auto* life = std::get_if<Lifetime>(&work.work);
  if (!life) return;
  if (life->ends) {
    call.process.state<GraphMemory>().with_free_node.insert(life->allocation);
    return;
  }
  life->allocation->from_graph = life->allocation->from_pool = true;
  call.machine.device(life->allocation->device).set_counted(*life->allocation, false);
}

bool hip::prepare_graph_memory(Call& call, const Executable& executable, Stream& stream) {
  std::map<DeviceId, uint64_t> more;
  for (const auto& [id, node] : executable.graph.nodes) {
    if (node.does.type != hipGraphNodeTypeMemAlloc) continue;
    Allocation& allocation = *std::get<Lifetime>(node.does.work).allocation;
    if (allocation.counted) {
      if (!call.require((executable.flags & hipGraphInstantiateFlagAutoFreeOnLaunch) != 0,
                        "memory that its last launch allocated has not been freed"))
        return false;
      stream.enqueue(Lifetime{&allocation, true}, call.site);
    }
    call.process.state<GraphMemory>().uses[allocation.device].held.insert(&allocation);
    more[allocation.device] += allocation.size;
  }
  for (const auto& [device, bytes] : more) {
    GraphMemory::Use& use = call.process.state<GraphMemory>().uses[device];
    use.most_used = std::max(use.most_used, use.bytes(true) + bytes);
    use.most_reserved = std::max(use.most_reserved, use.bytes(false));
  }
  return true;
}

FENCELINE_EXPORT hipError_t hipDeviceGetGraphMemAttribute(int ordinal,
                                                          hipGraphMemAttributeType attribute,
                                                          void* value) {
  Call call(__func__, hip::kQuery);
  const GraphMemory::Use* use = graph_memory_of(call, ordinal);
  if (!use) return call.error;
  const std::array values{use->bytes(true), use->most_used, use->bytes(false), use->most_reserved};
  const auto index = std::bit_cast<uint32_t>(attribute);
  if (!call.require(index < values.size(), "the attribute is unknown")) return call.error;
  return call.give(static_cast<uint64_t*>(value), values[index]);
}

FENCELINE_EXPORT hipError_t hipDeviceSetGraphMemAttribute(int ordinal,
                                                          hipGraphMemAttributeType attribute,
                                                          void* value) {
  Call call(__func__, hip::kQuery);
  GraphMemory::Use* use = graph_memory_of(call, ordinal);
  call.require(
      attribute == hipGraphMemAttrUsedMemHigh || attribute == hipGraphMemAttrReservedMemHigh,
      "only a peak can be set");
  if (!call.failed() && call.require(value && *static_cast<const uint64_t*>(value) == 0,
                                     "a peak can only be set to 0"))
    (attribute == hipGraphMemAttrUsedMemHigh ? use->most_used : use->most_reserved) = 0;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGraphMemTrim(int ordinal) {
  Call call(__func__, hip::kQuery);
  if (GraphMemory::Use* use = graph_memory_of(call, ordinal))
    std::erase_if(use->held, [](const Allocation* one) { return !one->counted; });
  return call.error;
}
