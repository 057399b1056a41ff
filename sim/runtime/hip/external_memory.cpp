#include "sim/runtime/hip/external_memory.h"

#include "sim/runtime/hip/exports.h"
#include "sim/support/round_up.h"

using namespace fenceline;
using hip::Call;
using hip::DmaBuffer;

namespace {

constexpr uint64_t kExportedPage = 4096;

struct ExternalMemories {
  Handles<hipExternalMemory_t, DmaBuffer> imported;
  std::multimap<void*, Allocation*> buffers;
  // By what they map. Iris imports each heap anew for every tensor and frees no buffer, so these
  // serve again.
  std::map<const Allocation*, Allocation*> left_open;
};

}  // namespace

bool hip::close_external_buffer(const Call& call, void* pointer) {
  auto& buffers = call.process.state<ExternalMemories>().buffers;
  auto buffer = buffers.extract(pointer);
  if (!buffer) return false;
  call.context().drain(call.name);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  if (!buffer.mapped()->freed && !buffers.contains(pointer))
    call.machine.memory().address_space.free(*buffer.mapped(), call.host.thread(), call.site);
  return true;
}

// The descriptor stands for the whole allocation, wherever in it the range begins.
FENCELINE_EXPORT hipError_t hipMemGetHandleForAddressRange(void* handle, hipDeviceptr_t pointer,
                                                           size_t size, hipMemRangeHandleType type,
                                                           unsigned long long flags) {
  Call call(__func__, hip::kQuery);
  Allocation* allocation = call.allocation_at(pointer);
  call.require(
      type == hipMemRangeHandleTypeDmaBufFd && flags <= hipMemRangeFlagDmaBufMappingTypePcie,
      "the type or the flags are unknown");
  if (!call.require(allocation && !allocation->is_ordinary && size != 0 &&
                        size <= round_up(allocation->extent(), kExportedPage) -
                                    (reinterpret_cast<uintptr_t>(pointer) - allocation->base),
                    "the range is not inside one allocation"))
    return call.error;
  return hip::Exports<DmaBuffer>::give(
      call, handle, {allocation->backing ? allocation->backing : allocation, allocation->size});
}

FENCELINE_EXPORT hipError_t hipImportExternalMemory(
    hipExternalMemory_t* memory, const hipExternalMemoryHandleDesc* description) {
  Call call(__func__, hip::kQuery);
  if (!call.require_given({memory, description})) return call.error;
  call.require(description->size != 0 && description->flags <= hipExternalMemoryDedicated,
               "the size is 0, or the flags are unknown");
  if (!call.require(description->type == hipExternalMemoryHandleTypeOpaqueFd,
                    "the handle is no file descriptor"))
    return call.error;
  const DmaBuffer* exported = hip::Exports<DmaBuffer>::find(call, description->handle.fd);
  if (!exported) return call.error;
  return call.give(memory, call.process.state<ExternalMemories>().imported.add(
                               {exported->allocation, description->size}));
}

FENCELINE_EXPORT hipError_t hipExternalMemoryGetMappedBuffer(
    void** pointer, hipExternalMemory_t handle, const hipExternalMemoryBufferDesc* description) {
  Call call(__func__);
  auto& memories = call.process.state<ExternalMemories>();
  DmaBuffer* memory = call.find(memories.imported, handle, "the external memory");
  if (!call.require_given({pointer, description}) ||
      !call.require(description->flags == 0 && description->offset <= memory->size &&
                        description->size <= memory->size - description->offset,
                    "the flags are not 0, or the range leaves the memory"))
    return call.error;
  if (!call.require(!memory->allocation->freed, "the memory has been freed")) return call.error;
  call.machine.strategy().touch({Resource::Kind::kMappings});
  const auto left =
      memories.left_open.extract(description->offset == 0 ? memory->allocation : nullptr);
  const bool serves_again = left && !left.mapped()->freed;
  Allocation& here = serves_again ? *left.mapped() : call.open_here(*memory->allocation);
  if (!here.is_open_to(call.host.device)) here.open_to.insert(call.host.device);
  void* start = to_pointer(here.base + description->offset);
  memory->opened = description->offset == 0 ? &here : nullptr;
  memories.buffers.emplace(start, &here);
  return call.give(pointer, start);
}

FENCELINE_EXPORT hipError_t hipDestroyExternalMemory(hipExternalMemory_t handle) {
  Call call(__func__, hip::kQuery);
  auto& memories = call.process.state<ExternalMemories>();
  if (const DmaBuffer* memory = call.find(memories.imported, handle, "the external memory")) {
    if (memory->opened) memories.left_open[memory->allocation] = memory->opened;
    memories.imported.remove(handle);
  }
  return call.error;
}
