// What a simulated MI300X says about itself.
#include <fmt/core.h>

#include <climits>

#include "sim/hip/call.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

void copy_text(std::string_view text, char* out, size_t capacity) {
  out[text.copy(out, capacity - 1)] = '\0';
}

hipDeviceProp_t properties_of(const Device& device) {
  hipDeviceProp_t p{};
  copy_text("AMD Instinct MI300X", p.name, sizeof p.name);
  copy_text("gfx942:sramecc+:xnack-", p.gcnArchName, sizeof p.gcnArchName);
  p.gcnArch = 942;
  p.major = 9;
  p.minor = 4;
  p.totalGlobalMem = kMemoryPerGpu;
  p.totalConstMem = p.memPitch = INT_MAX;
  p.sharedMemPerBlock = p.maxSharedMemoryPerMultiProcessor = kLdsPerComputeUnit;
  p.regsPerBlock = 65536;
  p.warpSize = kWaveSize;
  p.maxThreadsPerBlock = kMaxWorkgroupThreads;
  std::ranges::fill(p.maxThreadsDim, kMaxWorkgroupThreads);
  std::ranges::fill(p.maxGridSize, INT_MAX);
  p.multiProcessorCount = static_cast<int>(device.free_room.size());
  p.maxThreadsPerMultiProcessor = kWavesPerComputeUnit * kWaveSize;
  p.clockRate = 2'100'000;
  p.clockInstructionRate = 1'000'000;
  p.memoryClockRate = 1'300'000;
  p.memoryBusWidth = 8192;
  p.l2CacheSize = 4 << 20;
  p.pciBusID = raw(device.id) + 1;
  p.textureAlignment = p.texturePitchAlignment = 256;
  p.concurrentKernels = p.canMapHostMemory = p.isLargeBar = p.ECCEnabled = 1;
  p.managedMemory = p.concurrentManagedAccess = 1;
  p.arch.hasGlobalInt32Atomics = p.arch.hasGlobalInt64Atomics = 1;
  p.arch.hasSharedInt32Atomics = p.arch.hasSharedInt64Atomics = 1;
  p.arch.hasGlobalFloatAtomicExch = p.arch.hasSharedFloatAtomicExch = 1;
  p.arch.hasFloatAtomicAdd = p.arch.hasDoubles = p.arch.has3dGrid = 1;
  p.arch.hasWarpVote = p.arch.hasWarpBallot = p.arch.hasWarpShuffle = 1;
  p.arch.hasThreadFenceSystem = 1;
  return p;
}

std::optional<uint64_t> attribute_of(const hipDeviceProp_t& p, hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeEccEnabled: return p.ECCEnabled;
    case hipDeviceAttributeCanMapHostMemory: return p.canMapHostMemory;
    case hipDeviceAttributeClockRate: return p.clockRate;
    case hipDeviceAttributeClockInstructionRate: return p.clockInstructionRate;
    case hipDeviceAttributeComputeMode: return p.computeMode;
    case hipDeviceAttributeComputeCapabilityMajor: return p.major;
    case hipDeviceAttributeComputeCapabilityMinor: return p.minor;
    case hipDeviceAttributeConcurrentKernels: return p.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return p.concurrentManagedAccess;
    case hipDeviceAttributeCooperativeLaunch: return p.cooperativeLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceLaunch: return p.cooperativeMultiDeviceLaunch;
    case hipDeviceAttributeIntegrated: return p.integrated;
    case hipDeviceAttributeIsLargeBar: return p.isLargeBar;
    case hipDeviceAttributeIsMultiGpuBoard: return p.isMultiGpuBoard;
    case hipDeviceAttributeKernelExecTimeout: return p.kernelExecTimeoutEnabled;
    case hipDeviceAttributeL2CacheSize: return p.l2CacheSize;
    case hipDeviceAttributeManagedMemory: return p.managedMemory;
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY:
    case hipDeviceAttributeMaxBlockDimZ:
    case hipDeviceAttributeMaxThreadsPerBlock: return p.maxThreadsPerBlock;
    case hipDeviceAttributeMaxGridDimX:
    case hipDeviceAttributeMaxGridDimY:
    case hipDeviceAttributeMaxGridDimZ: return p.maxGridSize[0];
    case hipDeviceAttributeMaxPitch: return p.memPitch;
    case hipDeviceAttributeMaxRegistersPerBlock:
    case hipDeviceAttributeMaxRegistersPerMultiprocessor: return p.regsPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
    case hipDeviceAttributeSharedMemPerBlockOptin:
    case hipDeviceAttributeSharedMemPerMultiprocessor:
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: return p.sharedMemPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return p.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMemoryBusWidth: return p.memoryBusWidth;
    case hipDeviceAttributeMemoryClockRate: return p.memoryClockRate;
    case hipDeviceAttributeMultiprocessorCount:
    case hipDeviceAttributePhysicalMultiProcessorCount: return p.multiProcessorCount;
    case hipDeviceAttributePageableMemoryAccess: return p.pageableMemoryAccess;
    case hipDeviceAttributePciBusId: return p.pciBusID;
    case hipDeviceAttributePciDeviceId: return p.pciDeviceID;
    case hipDeviceAttributePciDomainID: return p.pciDomainID;
    case hipDeviceAttributeTotalConstantMemory: return p.totalConstMem;
    case hipDeviceAttributeWarpSize: return p.warpSize;
    case hipDeviceAttributeFineGrainSupport:
    case hipDeviceAttributeHostNativeAtomicSupported:
    case hipDeviceAttributeStreamPrioritiesSupported:
    case hipDeviceAttributeUnifiedAddressing: return 1;
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeImageSupport:
    case hipDeviceAttributeMemoryPoolsSupported: return 0;
    default: return std::nullopt;
  }
}

hipError_t give_text(Call& call, std::string_view text, char* out, int capacity) {
  if (!out || capacity <= 0) return call.fail(hipErrorInvalidValue, "there is no room for text");
  copy_text(text, out, capacity);
  return hipSuccess;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  Call call(__func__, kQuery);
  const Device* device = call.device(ordinal);
  return device ? call.give(properties, properties_of(*device)) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute,
                                                  int ordinal) {
  Call call(__func__, kQuery);
  const Device* device = call.device(ordinal);
  if (!device) return call.error;
  if (const auto found = attribute_of(properties_of(*device), attribute)) {
    return call.give(value, *found);
  }
  call.machine.stop({.kind = Incident::Kind::kUnsupported,
                     .what = fmt::format("device attribute {}", static_cast<int>(attribute)),
                     .where = call.host.where()});
}

FENCELINE_EXPORT hipError_t hipDeviceGetName(char* name, int capacity, hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  const Device* device = call.device(ordinal);
  return device ? give_text(call, properties_of(*device).name, name, capacity) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetPCIBusId(char* id, int capacity, int ordinal) {
  Call call(__func__, kQuery);
  const Device* device = call.device(ordinal);
  if (!device) return call.error;
  return give_text(call, fmt::format("0000:{:02x}:00.0", properties_of(*device).pciBusID), id,
                   capacity);
}

FENCELINE_EXPORT hipError_t hipDeviceComputeCapability(int* major, int* minor,
                                                       hipDevice_t ordinal) {
  const hipError_t error =
      hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, ordinal);
  if (error != hipSuccess) return error;
  return hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, ordinal);
}

FENCELINE_EXPORT hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  return call.device(ordinal) ? call.give(bytes, kMemoryPerGpu) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  Call call(__func__, kQuery);
  if (free) *free = kMemoryPerGpu - call.device().bytes_allocated;
  if (total) *total = kMemoryPerGpu;
  return hipSuccess;
}
