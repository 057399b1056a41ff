// A GPU's properties, one at a time.
#include <climits>

#include "sim/runtime/hip/properties.h"

using namespace fenceline;
using hip::Call;

namespace {

// NOLINTNEXTLINE(readability-function-size): it is a table.
std::optional<uint64_t> property_of(const hipDeviceProp_t& p, hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeEccEnabled: return p.ECCEnabled;
    case hipDeviceAttributeAsicRevision: return p.asicRevision;
    case hipDeviceAttributeAsyncEngineCount: return p.asyncEngineCount;
    case hipDeviceAttributeAccessPolicyMaxWindowSize: return p.accessPolicyMaxWindowSize;
    case hipDeviceAttributeCanMapHostMemory: return p.canMapHostMemory;
    case hipDeviceAttributeCanUseHostPointerForRegisteredMem:
      return p.canUseHostPointerForRegisteredMem;
    case hipDeviceAttributeClockRate: return p.clockRate;
    case hipDeviceAttributeClockInstructionRate: return p.clockInstructionRate;
    case hipDeviceAttributeComputeMode: return p.computeMode;
    case hipDeviceAttributeComputeCapabilityMajor: return p.major;
    case hipDeviceAttributeComputeCapabilityMinor: return p.minor;
    case hipDeviceAttributeComputePreemptionSupported: return p.computePreemptionSupported;
    case hipDeviceAttributeConcurrentKernels: return p.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return p.concurrentManagedAccess;
    case hipDeviceAttributeCooperativeLaunch: return p.cooperativeLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceLaunch: return p.cooperativeMultiDeviceLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc:
      return p.cooperativeMultiDeviceUnmatchedFunc;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim:
      return p.cooperativeMultiDeviceUnmatchedGridDim;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim:
      return p.cooperativeMultiDeviceUnmatchedBlockDim;
    case hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem:
      return p.cooperativeMultiDeviceUnmatchedSharedMem;
    case hipDeviceAttributeDeviceOverlap: return p.deviceOverlap;
    case hipDeviceAttributeDirectManagedMemAccessFromHost: return p.directManagedMemAccessFromHost;
    case hipDeviceAttributeGlobalL1CacheSupported: return p.globalL1CacheSupported;
    case hipDeviceAttributeHostNativeAtomicSupported: return p.hostNativeAtomicSupported;
    case hipDeviceAttributeHostRegisterSupported: return p.hostRegisterSupported;
    case hipDeviceAttributeIntegrated: return p.integrated;
    case hipDeviceAttributeIsLargeBar: return p.isLargeBar;
    case hipDeviceAttributeIsMultiGpuBoard: return p.isMultiGpuBoard;
    case hipDeviceAttributeKernelExecTimeout: return p.kernelExecTimeoutEnabled;
    case hipDeviceAttributeL2CacheSize: return p.l2CacheSize;
    case hipDeviceAttributeLocalL1CacheSupported: return p.localL1CacheSupported;
    case hipDeviceAttributeLuidDeviceNodeMask: return p.luidDeviceNodeMask;
    case hipDeviceAttributeManagedMemory: return p.managedMemory;
    case hipDeviceAttributeMaxBlockDimX: return p.maxThreadsDim[0];
    case hipDeviceAttributeMaxBlockDimY: return p.maxThreadsDim[1];
    case hipDeviceAttributeMaxBlockDimZ: return p.maxThreadsDim[2];
    case hipDeviceAttributeMaxBlocksPerMultiProcessor: return p.maxBlocksPerMultiProcessor;
    case hipDeviceAttributeMaxGridDimX: return p.maxGridSize[0];
    case hipDeviceAttributeMaxGridDimY: return p.maxGridSize[1];
    case hipDeviceAttributeMaxGridDimZ: return p.maxGridSize[2];
    case hipDeviceAttributeMaxPitch: return p.memPitch;
    case hipDeviceAttributeMaxRegistersPerBlock: return p.regsPerBlock;
    case hipDeviceAttributeMaxRegistersPerMultiprocessor: return p.regsPerMultiprocessor;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return p.sharedMemPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor:
      return p.maxSharedMemoryPerMultiProcessor;
    case hipDeviceAttributeMaxSurface1D: return p.maxSurface1D;
    case hipDeviceAttributeMaxTexture1DWidth: return p.maxTexture1D;
    case hipDeviceAttributeMaxTexture1DLinear: return p.maxTexture1DLinear;
    case hipDeviceAttributeMaxTexture1DMipmap: return p.maxTexture1DMipmap;
    case hipDeviceAttributeMaxTexture2DWidth: return p.maxTexture2D[0];
    case hipDeviceAttributeMaxTexture2DHeight: return p.maxTexture2D[1];
    case hipDeviceAttributeMaxTexture3DWidth: return p.maxTexture3D[0];
    case hipDeviceAttributeMaxTexture3DHeight: return p.maxTexture3D[1];
    case hipDeviceAttributeMaxTexture3DDepth: return p.maxTexture3D[2];
    case hipDeviceAttributeMaxTextureCubemap: return p.maxTextureCubemap;
    case hipDeviceAttributeMaxThreadsPerBlock: return p.maxThreadsPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return p.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMemoryBusWidth: return p.memoryBusWidth;
    case hipDeviceAttributeMemoryClockRate: return p.memoryClockRate;
    case hipDeviceAttributeMemoryPoolsSupported: return p.memoryPoolsSupported;
    case hipDeviceAttributeMemoryPoolSupportedHandleTypes: return p.memoryPoolSupportedHandleTypes;
    case hipDeviceAttributeMultiGpuBoardGroupID: return p.multiGpuBoardGroupID;
    case hipDeviceAttributeMultiprocessorCount: return p.multiProcessorCount;
    case hipDeviceAttributePageableMemoryAccess: return p.pageableMemoryAccess;
    case hipDeviceAttributePageableMemoryAccessUsesHostPageTables:
      return p.pageableMemoryAccessUsesHostPageTables;
    case hipDeviceAttributePciBusId: return p.pciBusID;
    case hipDeviceAttributePciDeviceId: return p.pciDeviceID;
    case hipDeviceAttributePciDomainID: return p.pciDomainID;
    case hipDeviceAttributePersistingL2CacheMaxSize: return p.persistingL2CacheMaxSize;
    case hipDeviceAttributePhysicalMultiProcessorCount: return p.multiProcessorCount;
    case hipDeviceAttributeReservedSharedMemPerBlock: return p.reservedSharedMemPerBlock;
    case hipDeviceAttributeSharedMemPerBlockOptin: return p.sharedMemPerBlockOptin;
    case hipDeviceAttributeSharedMemPerMultiprocessor: return p.sharedMemPerMultiprocessor;
    case hipDeviceAttributeStreamPrioritiesSupported: return p.streamPrioritiesSupported;
    case hipDeviceAttributeSurfaceAlignment: return p.surfaceAlignment;
    case hipDeviceAttributeTextureAlignment: return p.textureAlignment;
    case hipDeviceAttributeTexturePitchAlignment: return p.texturePitchAlignment;
    case hipDeviceAttributeTotalConstantMemory: return p.totalConstMem;
    case hipDeviceAttributeTotalGlobalMem: return p.totalGlobalMem;
    case hipDeviceAttributeWarpSize: return p.warpSize;
    default: return std::nullopt;
  }
}

// Those that hipDeviceProp_t has no member for, or another answer.
std::optional<uint64_t> other_attribute(const GpuModel& model, hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeDmaBufSupported:
    case hipDeviceAttributeFineGrainSupport:
    case hipDeviceAttributeUnifiedAddressing:
    case hipDeviceAttributeVirtualMemoryManagementSupported: return 1;
    case hipDeviceAttributeGPUDirectRDMAWithHipVMMSupported:
    case hipDeviceAttributeHostNumaId:
    case hipDeviceAttributeImageSupport: return 0;
    case hipDeviceAttributeMaxAvailableVgprsPerThread: return 512;
    case hipDeviceAttributeNumberOfXccs: return kChipletsPerGpu;
    case hipDeviceAttributePciChipId: return model.chip_id;
    case hipDeviceAttributeWallClockRate: return 100'000;  // In kHz.
    default: return std::nullopt;
  }
}

// Releases after the ones that are modelled go on numbering from here.
bool is_later_attribute(int number) {
  constexpr int kRoom = 64;
  return (number > hipDeviceAttributeGPUDirectRDMAWithHipVMMSupported &&
          number < hipDeviceAttributeGPUDirectRDMAWithHipVMMSupported + kRoom) ||
         (number > hipDeviceAttributePciChipId && number < hipDeviceAttributePciChipId + kRoom);
}

}  // namespace

FENCELINE_EXPORT hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute,
                                                  int ordinal) {
  Call call(__func__, hip::kQuery);
  call.require_given({value});
  const GpuContext* device = call.context(ordinal);
  if (call.failed()) return call.error;
  const hipDeviceProp_t properties = hip::properties_of(call, *device);
  // These two store a pointer, whatever the type says.
  if (attribute == hipDeviceAttributeHdpMemFlushCntl)
    return call.give(reinterpret_cast<unsigned**>(value), properties.hdpMemFlushCntl);
  if (attribute == hipDeviceAttributeHdpRegFlushCntl)
    return call.give(reinterpret_cast<unsigned**>(value), properties.hdpRegFlushCntl);
  std::optional<uint64_t> found = property_of(properties, attribute);
  if (!found) found = other_attribute(call.machine.model(), attribute);
  if (!found && !call.is_before(7, 2) && is_later_attribute(attribute))
    call.refuse("for attribute " + std::to_string(attribute));
  call.require(found.has_value(), "AMD's runtime does not answer for that attribute");
  return call.give(value, std::min<uint64_t>(found.value_or(0), INT_MAX));
}
