// Choosing, synchronising and connecting GPUs.
#include "sim/hip/call.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

hipError_t set_peer_access(Call& call, int ordinal, bool enabled) {
  const Device* peer = call.device(ordinal);
  if (!peer) return call.error;
  if (peer == &call.device()) return call.fail(hipErrorInvalidDevice, "a GPU is not its own peer");
  if (call.device().peers[ordinal] == enabled) {
    return call.decline(enabled ? hipErrorPeerAccessAlreadyEnabled : hipErrorPeerAccessNotEnabled);
  }
  call.machine.strategy.touch({Resource::Kind::kMappings});
  call.device().peers[ordinal] = enabled;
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
  return call.give(count, call.machine.devices.size());
}

FENCELINE_EXPORT hipError_t hipGetDevice(int* ordinal) {
  Call call(__func__, kQuery);
  return call.give(ordinal, raw(call.host.device));
}

FENCELINE_EXPORT hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  Call call(__func__, kQuery);
  return call.device(ordinal) ? call.give(device, ordinal) : call.error;
}

FENCELINE_EXPORT hipError_t hipSetDevice(int ordinal) {
  Call call(__func__, kQuery);
  const Device* device = call.device(ordinal);
  if (device) call.host.device = device->id;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipSetDeviceFlags(unsigned flags) {
  Call(__func__, kQuery).device().flags = flags;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipGetDeviceFlags(unsigned* flags) {
  Call call(__func__, kQuery);
  return call.give(flags, call.device().flags);
}

FENCELINE_EXPORT hipError_t hipDeviceSynchronize() {
  Call call(__func__);
  for (const auto& capture : call.runtime.captures) {
    if (capture->origin->device != call.host.device) continue;
    return call.spoil(*capture, hipErrorStreamCaptureUnsupported,
                      "a stream of this GPU is capturing");
  }
  call.machine.drain(call.device(), call.name);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipDeviceReset() {
  const Call call(__func__);
  Device& device = call.device();
  call.machine.drain(device, call.name);
  call.machine.strategy.touch({Resource::Kind::kMappings});
  for (Block& block : call.machine.memory.heap.blocks()) {
    if (block.kind != RegionKind::kDevice || block.device != device.id || block.freed) continue;
    device.set_counted(block, false);
    call.machine.memory.heap.free(block, call.host.thread(), call.site);
  }
  device.peers.assign(device.peers.size(), false);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipDeviceCanAccessPeer(int* can, int ordinal, int peer) {
  Call call(__func__, kQuery);
  return call.device(ordinal) && call.device(peer) ? call.give(can, ordinal != peer) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute,
                                                     int from, int to) {
  Call call(__func__, kQuery);
  if (!call.device(from) || !call.device(to)) return call.error;
  if (from == to) return call.fail(hipErrorInvalidDevice, "a GPU is not its own peer");
  return call.give(value, attribute != hipDevP2PAttrPerformanceRank);
}

FENCELINE_EXPORT hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  Call call(__func__);
  if (flags != 0) return call.fail(hipErrorInvalidValue, "the flags must be 0");
  return set_peer_access(call, peer, true);
}

FENCELINE_EXPORT hipError_t hipDeviceDisablePeerAccess(int peer) {
  Call call(__func__);
  return set_peer_access(call, peer, false);
}

// Every two GPUs are one xGMI link apart.
FENCELINE_EXPORT hipError_t hipExtGetLinkTypeAndHopCount(int from, int to, uint32_t* type,
                                                         uint32_t* hops) {
  constexpr uint32_t kXgmi = 4;
  Call call(__func__, kQuery);
  if (!call.device(from) || !call.device(to)) return call.error;
  if (from == to) return call.fail(hipErrorInvalidValue, "a GPU has no link to itself");
  call.give(type, kXgmi);
  call.give(hops, 1);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipProfilerStart() { return hipSuccess; }
FENCELINE_EXPORT hipError_t hipProfilerStop() { return hipSuccess; }

// These are hints, which AMD GPUs ignore too.
FENCELINE_EXPORT hipError_t hipDeviceSetCacheConfig(hipFuncCache_t /*hint*/) { return hipSuccess; }
FENCELINE_EXPORT hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig /*hint*/) {
  return hipSuccess;
}
