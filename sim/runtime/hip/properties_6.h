// hipDeviceProp_t as HIP 6 and 7 lay it out. Members that stay zero are left unnamed.
#pragma once

#include <hip/hip_runtime_api.h>

#include <array>

namespace fenceline::hip {

struct Properties6 {
  template <size_t Count>
  using Zeros = std::array<int, Count>;

  char name[256];
  char uuid[16];
  Zeros<3> local_id;
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory;
  Zeros<41> compute_mode_and_images;
  size_t surfaceAlignment;
  int concurrentKernels, ECCEnabled, pciBusID;
  Zeros<3> rest_of_pci;
  int asyncEngineCount, unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize;
  int persistingL2CacheMaxSize, maxThreadsPerMultiProcessor, streamPrioritiesSupported;
  int globalL1CacheSupported, localL1CacheSupported;
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory;
  Zeros<2> board;
  int hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio, pageableMemoryAccess;
  int concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem;
  int cooperativeLaunch, cooperativeMultiDeviceLaunch;
  size_t sharedMemPerBlockOptin;
  Zeros<2> page_tables;
  int maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize;
  size_t reservedSharedMemPerBlock;
  int hostRegisterSupported;
  Zeros<3> interoperation;
  int memoryPoolsSupported;
  Zeros<5> remote_access;
  int ipcEventSupported;
  Zeros<97> reserved;
  char gcnArchName[256];
  size_t maxSharedMemoryPerMultiProcessor;
  int clockInstructionRate;
  hipDeviceArch_t arch;
  Zeros<8> registers_and_mismatches;
  int isLargeBar, asicRevision;
};

static_assert(sizeof(Properties6) == 1472);

}  // namespace fenceline::hip
