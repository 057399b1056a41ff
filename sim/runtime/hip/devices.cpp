// Choosing, setting up, synchronising and connecting GPUs.
#include <cstdio>

#include "sim/runtime/hip/allocation.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

constexpr uint32_t kXgmi = 4;
constexpr size_t kLargestStack = 131056;

// They are kept only to be read back.
struct DeviceSettings {
  unsigned flags = hipDeviceScheduleSpin;
  size_t stack_bytes = 1024;
  size_t heap_bytes = size_t{8} << 20;
};

DeviceSettings& settings_of(const Call& call) {
  return call.process.state<std::map<DeviceId, DeviceSettings>>()[call.host.device];
}

size_t* limit_of(Call& call, hipLimit_t limit) {
  if (limit == hipLimitStackSize) return &settings_of(call).stack_bytes;
  if (limit == hipLimitMallocHeapSize) return &settings_of(call).heap_bytes;
  call.fail(limit == hipLimitPrintfFifoSize ? hipErrorUnsupportedLimit : hipErrorInvalidValue,
            "an AMD GPU has no such limit");
  return nullptr;
}

hipError_t set_peer_access(Call& call, int ordinal, bool enabled) {
  const GpuContext* peer = call.context(ordinal);
  if (!call.require(peer != &call.context(), "a GPU is not its own peer", hipErrorInvalidDevice))
    return call.error;
  if (call.context().peers[raw(peer->gpu.id)] == enabled) {
    return call.decline(enabled ? hipErrorPeerAccessAlreadyEnabled : hipErrorPeerAccessNotEnabled);
  }
  call.machine.strategy().touch({Resource::Kind::kMappings});
  call.context().peers[raw(peer->gpu.id)] = enabled;
  return hipSuccess;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipInit(unsigned flags) {
  Call call(__func__, kQuery);
  return flags == 0 ? hipSuccess : call.fail(hipErrorInvalidValue, "the flags must be 0");
}

FENCELINE_EXPORT hipError_t hipRuntimeGetVersion(int* version) {
  Call call(__func__, kQuery);
  return call.give(version, call.hip_version());
}

FENCELINE_EXPORT hipError_t hipDriverGetVersion(int* version) {
  Call call(__func__, kQuery);
  return call.give(version, call.hip_version());
}

FENCELINE_EXPORT hipError_t hipGetDeviceCount(int* count) {
  Call call(__func__, kQuery);
  return call.give(count, call.runtime.visible.size());
}

FENCELINE_EXPORT hipError_t hipGetDevice(int* ordinal) {
  Call call(__func__, kQuery);
  return call.give(ordinal, call.ordinal_of(call.host.device));
}

FENCELINE_EXPORT hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  Call call(__func__, kQuery);
  call.require_given({device});
  call.context(ordinal);
  return call.give(device, ordinal);
}

FENCELINE_EXPORT hipError_t hipDeviceGetByPCIBusId(int* ordinal, const char* id) {
  Call call(__func__, kQuery);
  std::array<unsigned, 4> parts{};
  call.require(
      id && std::sscanf(id, "%x:%x:%x.%x", parts.data(), &parts[1], &parts[2], &parts[3]) == 4 &&
          parts[0] == 0 && parts[1] - 1 < call.machine.devices().size() && parts[2] == 0,
      "no GPU has that address");
  return call.give(ordinal, call.ordinal_of(static_cast<DeviceId>(parts[1] - 1)));
}

// All GPUs are alike.
FENCELINE_EXPORT hipError_t hipChooseDevice(int* ordinal, const hipDeviceProp_t* wanted) {
  Call call("hipChooseDevice", kQuery);
  call.require_given({wanted});
  return call.give(ordinal, 0);
}

FENCELINE_EXPORT hipError_t hipSetDevice(int ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  if (!device) return call.error;
  call.host.device = device->gpu.id;
  call.thread.has_chosen_device = true;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipSetValidDevices(int* ordinals, int count) {
  Call call(__func__, kQuery);
  call.require(!call.is_before(7, 1), "ROCm has it from 7.1 on", hipErrorNotSupported);
  call.require(count == 0 || (ordinals && count > 0 && count <= std::ssize(call.machine.devices())),
               "the list is null or too long");
  for (int i = 0; i < count && !call.failed(); ++i) call.context(ordinals[i]);
  if (!call.failed() && count != 0 && !call.thread.has_chosen_device)
    call.host.device = call.context(ordinals[0])->gpu.id;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipSetDeviceFlags(unsigned flags) {
  constexpr unsigned kKnown = 0x1f;
  Call call(__func__, kQuery);
  if (call.require((flags & ~kKnown) == 0 && std::popcount(flags & hipDeviceScheduleMask) <= 1,
                   "the flags are unknown or exclude each other"))
    settings_of(call).flags = flags & hipDeviceScheduleMask;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipGetDeviceFlags(unsigned* flags) {
  Call call(__func__, kQuery);
  return call.give(flags, settings_of(call).flags);
}

FENCELINE_EXPORT hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  Call call(__func__, kQuery);
  call.require_given({value});
  const size_t* own = limit_of(call, limit);
  return own ? call.give(value, *own) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  Call call(__func__, kQuery);
  size_t* own = limit_of(call, limit);
  if (call.require(limit == hipLimitStackSize ? value <= kLargestStack
                                              : value < call.machine.model().memory_bytes,
                   "the value is too large"))
    *own = value;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceSynchronize() {
  Call call(__func__);
  if (!call.has_no_captures(hipErrorStreamCaptureUnsupported,
                            "a stream of this process is capturing"))
    return call.error;
  call.context().drain(call.name);
  call.host.note_drained();
  ++call.runtime.synchronizations;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipDeviceReset() {
  const Call call(__func__);
  GpuContext& context = call.context();
  Device& device = context.gpu;
  context.drain(call.name);
  call.runtime.streams.remove_if([&](Stream* stream) {
    if (stream->device == device.id) stream->close();
    return stream->device == device.id;
  });
  call.machine.strategy().touch({Resource::Kind::kMappings});
  for (Allocation& allocation : call.machine.memory().address_space.allocations()) {
    if (allocation.kind != RegionKind::kDevice || allocation.device != device.id ||
        allocation.freed || allocation.is_reservation || allocation.is_shareable ||
        allocation.backing)
      continue;
    hip::return_to_pool(call, allocation);
    device.set_counted(allocation, false);
    call.machine.memory().address_space.free(allocation, call.host.thread(), call.site);
  }
  context.peers.assign(context.peers.size(), false);
  settings_of(call) = {};
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipDeviceCanAccessPeer(int* can, int ordinal, int peer) {
  Call call(__func__, kQuery);
  if (call.require_given({can}) && ordinal != peer && call.context(ordinal)) call.context(peer);
  return call.give(can, ordinal != peer);
}

FENCELINE_EXPORT hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute,
                                                     int from, int to) {
  Call call(__func__, kQuery);
  call.require_given({value});
  call.require(call.context(from) != call.context(to), "a GPU is not its own peer",
               hipErrorInvalidDevice);
  call.require(std::bit_cast<uint32_t>(attribute) <= hipDevP2PAttrHipArrayAccessSupported,
               "the attribute is unknown");
  return call.give(value, attribute == hipDevP2PAttrPerformanceRank ? kXgmi : 1);
}

FENCELINE_EXPORT hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  Call call(__func__);
  call.require(flags == 0, "the flags must be 0");
  return set_peer_access(call, peer, true);
}

FENCELINE_EXPORT hipError_t hipDeviceDisablePeerAccess(int peer) {
  Call call(__func__);
  return set_peer_access(call, peer, false);
}

// Every two GPUs are one xGMI link apart.
FENCELINE_EXPORT hipError_t hipExtGetLinkTypeAndHopCount(int from, int to, uint32_t* type,
                                                         uint32_t* hops) {
  Call call(__func__, kQuery);
  call.require_given({type, hops});
  call.require(from != to && std::min(from, to) >= 0, "there is no such link");
  call.context(std::max(from, to));
  call.give(type, kXgmi);
  return call.give(hops, 1);
}

FENCELINE_EXPORT hipError_t hipProfilerStart() { return hipSuccess; }
FENCELINE_EXPORT hipError_t hipProfilerStop() { return hipSuccess; }

// These are hints, which AMD GPUs ignore too.
FENCELINE_EXPORT hipError_t hipDeviceSetCacheConfig(hipFuncCache_t hint) {
  Call call(__func__, kQuery);
  call.require(std::bit_cast<uint32_t>(hint) <= hipFuncCachePreferEqual, "the hint is unknown");
  call.is_supported_in_captures();
  return call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig hint) {
  Call call(__func__, kQuery);
  call.require(std::bit_cast<uint32_t>(hint) <= hipSharedMemBankSizeEightByte,
               "the hint is unknown");
  call.is_supported_in_captures();
  return call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* hint) {
  return Call(__func__, kQuery).give(hint, hipFuncCachePreferNone);
}

FENCELINE_EXPORT hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* hint) {
  return Call(__func__, kQuery).give(hint, hipSharedMemBankSizeFourByte);
}
