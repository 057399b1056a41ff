// Handles by which ranks share memory and events. Each process has an address of its own for an
// allocation. Ranks that are threads all have the same.
#include <fmt/core.h>
#include <cstring>

#include "sim/runtime/hip/call.h"

using namespace fenceline;
using hip::Call;

namespace {

// hipIpcMemLazyEnablePeerAccess, which HIP 5.2 has as 0.
constexpr unsigned kLazyEnablePeerAccess = 1;

// What a handle holds. The rest of it is zeros, since programs compare and hash handles.
struct Exported {
  static constexpr uint64_t kMemory = 0x6d656d2d637069;
  static constexpr uint64_t kEvent = 0x7476652d637069;

  template <class Handle>
  Handle as() const {
    Handle handle{};
    std::memcpy(handle.reserved, this, sizeof *this);
    return handle;
  }

  // Null, with the call's error set, unless the handle is of that kind.
  static void* open(Call& call, const char* bytes, uint64_t kind) {
    Exported exported{};
    std::memcpy(&exported, bytes, sizeof exported);
    if (exported.kind == kind) return exported.object;
    call.fail(hipErrorInvalidValue, "the handle was not made by the matching hipIpcGet call");
    return nullptr;
  }

  uint64_t kind;
  void* object;
};

}  // namespace

FENCELINE_EXPORT hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer) {
  Call call(__func__, hip::kQuery);
  const Allocation* allocation = call.allocation_at(pointer);
  if (!allocation || allocation->kind != RegionKind::kDevice || allocation->backing)
    return call.fail(hipErrorInvalidValue, "the pointer is not into a live device allocation");
  return call.give(handle, Exported{Exported::kMemory, pointer}.as<hipIpcMemHandle_t>());
}

FENCELINE_EXPORT hipError_t hipIpcOpenMemHandle(void** opened, hipIpcMemHandle_t handle,
                                                unsigned flags) {
  Call call(__func__);
  if (!call.require(
          opened && (flags == kLazyEnablePeerAccess || (flags == 0 && call.has_hip_5_headers())),
          "the result pointer is null, or the flags are not hipIpcMemLazyEnablePeerAccess"))
    return call.error;
  void* pointer = Exported::open(call, handle.reserved, Exported::kMemory);
  if (!pointer) return call.error;
  Allocation* allocation =
      call.machine.memory().address_space.find_whole(reinterpret_cast<uintptr_t>(pointer));
  if (!allocation || !allocation->is_allocated())
    return call.fail(hipErrorInvalidDevicePointer, "the memory has been freed",
                     Diagnostic::Kind::kApiUseAfterFree);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  Allocation& here =
      allocation->process == call.process.id ? *allocation : call.open_here(*allocation);
  here.open_to.insert(call.host.device);
  if (const uint64_t offset = reinterpret_cast<uintptr_t>(pointer) - allocation->base; offset != 0)
    call.suspect(
        fmt::format("gives the start of the allocation, although the handle was made for an "
                    "address {} bytes into it",
                    offset));
  return call.give(opened, to_pointer(here.base));
}

// Like hipFree, it waits for the work of the GPU that loses the memory.
FENCELINE_EXPORT hipError_t hipIpcCloseMemHandle(void* pointer) {
  Call call(__func__);
  call.context().drain(call.name);
  Allocation* allocation =
      call.machine.memory().address_space.find_whole(reinterpret_cast<uintptr_t>(pointer));
  if (!allocation || allocation->process != call.process.id || allocation->is_reservation ||
      allocation->open_to.empty())
    return call.fail(hipErrorInvalidValue, "the pointer has no open handle");
  call.machine.strategy().touch({Resource::Kind::kMappings});
  if (allocation->backing) {
    allocation->open_to.clear();
    if (!allocation->freed)
      call.machine.memory().address_space.free(*allocation, call.host.thread(), call.site);
    return hipSuccess;
  }
  const bool own = allocation->is_open_to(call.host.device);
  // Which rank is closing it cannot be told, so none loses it.
  if (!own && allocation->open_to.size() > 1) return hipSuccess;
  allocation->open_to.erase(own ? allocation->open_to.find(call.host.device)
                                : allocation->open_to.begin());
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t* handle,
                                                 hipEvent_t event_handle) {
  Call call(__func__, hip::kQuery);
  const hip::Event* event = call.event(event_handle);
  if (!event) return call.error;
  if ((event->flags & hipEventInterprocess) == 0)
    return call.fail(hipErrorInvalidConfiguration,
                     "the event was not created with hipEventInterprocess");
  return call.give(
      handle, Exported{Exported::kEvent,
                       &call.process.state<std::deque<std::shared_ptr<hip::Event>>>().emplace_back(
                           *call.runtime.events.find(event_handle))}
                  .as<hipIpcEventHandle_t>());
}

FENCELINE_EXPORT hipError_t hipIpcOpenEventHandle(hipEvent_t* opened, hipIpcEventHandle_t handle) {
  Call call(__func__, hip::kQuery);
  const auto* event = static_cast<std::shared_ptr<hip::Event>*>(
      Exported::open(call, handle.reserved, Exported::kEvent));
  return event ? call.give(opened, call.runtime.events.add(*event)) : call.error;
}
