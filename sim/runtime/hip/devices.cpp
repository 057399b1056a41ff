// Choosing, synchronising and connecting GPUs.
#include "sim/runtime/hip/call.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

hipError_t set_peer_access(Call& call, int ordinal, bool enabled) {
  const GpuContext* peer = call.context(ordinal);
  if (!peer) return call.error;
  if (peer == &call.context()) return call.fail(hipErrorInvalidDevice, "a GPU is not its own peer");
  if (call.context().peers[ordinal] == enabled) {
    return call.decline(enabled ? hipErrorPeerAccessAlreadyEnabled : hipErrorPeerAccessNotEnabled);
  }
  call.machine.strategy().touch({Resource::Kind::kMappings});
  call.context().peers[ordinal] = enabled;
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
  return call.give(count, call.machine.devices().size());
}

FENCELINE_EXPORT hipError_t hipGetDevice(int* ordinal) {
  Call call(__func__, kQuery);
  return call.give(ordinal, raw(call.host.device));
}

FENCELINE_EXPORT hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  Call call(__func__, kQuery);
  return call.context(ordinal) ? call.give(device, ordinal) : call.error;
}

FENCELINE_EXPORT hipError_t hipSetDevice(int ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  if (device) call.host.device = device->gpu.id;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipSetDeviceFlags(unsigned flags) {
  Call(__func__, kQuery).context().flags = flags;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipGetDeviceFlags(unsigned* flags) {
  Call call(__func__, kQuery);
  return call.give(flags, call.context().flags);
}

FENCELINE_EXPORT hipError_t hipDeviceSynchronize() {
  Call call(__func__);
  for (const auto& capture : call.runtime.captures) {
    if (capture->origin->device != call.host.device) continue;
    return call.invalidate(*capture, hipErrorStreamCaptureUnsupported,
                           "a stream of this GPU is capturing");
  }
  call.context().drain(call.name);
  call.host.note_drained();
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipDeviceReset() {
  const Call call(__func__);
  GpuContext& context = call.context();
  Device& device = context.gpu;
  context.drain(call.name);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  for (Allocation& allocation : call.machine.memory().address_space.allocations()) {
    if (allocation.kind != RegionKind::kDevice || allocation.device != device.id ||
        allocation.freed)
      continue;
    device.set_counted(allocation, false);
    call.machine.memory().address_space.free(allocation, call.host.thread(), call.site);
  }
  context.peers.assign(context.peers.size(), false);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipDeviceCanAccessPeer(int* can, int ordinal, int peer) {
  Call call(__func__, kQuery);
  return call.context(ordinal) && call.context(peer) ? call.give(can, ordinal != peer) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute,
                                                     int from, int to) {
  Call call(__func__, kQuery);
  if (!call.context(from) || !call.context(to)) return call.error;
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
  if (!call.context(from) || !call.context(to)) return call.error;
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
