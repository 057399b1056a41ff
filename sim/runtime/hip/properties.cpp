// What a simulated MI300X says about itself.
#include <fmt/core.h>

#include <climits>

#include "sim/runtime/hip/call.h"
#include "sim/runtime/hip/properties_6.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

void copy_text(std::string_view text, char* out, size_t capacity) {
  out[text.copy(out, capacity - 1)] = '\0';
}

// The GPU is the one that the program's kernels were built for, with the size of an MI300X.
const Manifest& unit_with_kernels(const Call& call) {
  const auto& modules = call.process.image().modules();
  const auto found = std::ranges::find_if(
      modules, [](const LoadedModule& one) { return !one.manifest.kernels.empty(); });
  return found == modules.end() ? call.process.image().unit_of(call.site) : found->manifest;
}

std::string uuid_of(const GpuContext& device) {
  return fmt::format("{:016x}", raw(device.gpu.id) + 1);
}

// Both layouts have these members.
template <class Properties = hipDeviceProp_t>
Properties properties_of(const Call& call, const GpuContext& device) {
  const Manifest& unit = unit_with_kernels(call);
  const bool mi300 = unit.target == "gfx942";
  Properties p{};
  copy_text(mi300 ? "AMD Instinct MI300X" : "AMD " + unit.target, p.name, sizeof p.name);
  copy_text(unit.target + (mi300 ? ":sramecc+:xnack-" : ""), p.gcnArchName, sizeof p.gcnArchName);
  // The last two characters are the minor version and the stepping.
  p.major = std::stoi(unit.target.substr(3, unit.target.size() - 5));
  p.minor = unit.target[unit.target.size() - 2] - '0';
  if constexpr (requires { p.gcnArch; }) p.gcnArch = std::stoi(unit.target.substr(3));
  p.cooperativeLaunch = p.cooperativeMultiDeviceLaunch = 1;
  p.totalGlobalMem = kMemoryPerGpu;
  p.totalConstMem = p.memPitch = INT_MAX;
  p.sharedMemPerBlock = p.maxSharedMemoryPerMultiProcessor = kLdsPerComputeUnit;
  p.regsPerBlock = 65536;
  p.warpSize = static_cast<int>(unit.wave_size);
  p.maxThreadsPerBlock = kMaxWorkgroupThreads;
  std::ranges::fill(p.maxThreadsDim, kMaxWorkgroupThreads);
  std::ranges::fill(p.maxGridSize, INT_MAX);
  p.multiProcessorCount = static_cast<int>(call.machine.options().compute_units);
  p.maxThreadsPerMultiProcessor = kWavesPerComputeUnit * kWaveSize;
  p.clockRate = 2'100'000;
  p.clockInstructionRate = 1'000'000;
  p.memoryClockRate = 1'300'000;
  p.memoryBusWidth = 8192;
  p.l2CacheSize = 4 << 20;
  p.pciBusID = raw(device.gpu.id) + 1;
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
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeMemoryPoolsSupported:
    case hipDeviceAttributeCanUseHostPointerForRegisteredMem:
    case hipDeviceAttributeUnifiedAddressing: return 1;
    case hipDeviceAttributeMaxBlocksPerMultiProcessor: return kWavesPerComputeUnit;
    case hipDeviceAttributeAsicRevision: return p.asicRevision;
    case hipDeviceAttributeDirectManagedMemAccessFromHost: return p.directManagedMemAccessFromHost;
    case hipDeviceAttributeImageSupport: return 0;
    default: return std::nullopt;
  }
}

// Those that came after HIP 5.2, by their numbers.
std::optional<uint64_t> later_attribute(int attribute) {
  switch (attribute) {
    case 89: return 0;                   // VirtualMemoryManagementSupported
    case 90: return 1;                   // HostRegisterSupported
    case 10017: return 100'000;          // WallClockRate, in kHz
    case 10018: return kChipletsPerGpu;  // NumberOfXccs
    default: return std::nullopt;
  }
}

hipError_t give_text(Call& call, std::string_view text, char* out, int capacity) {
  if (!out || capacity <= 0) return call.fail(hipErrorInvalidValue, "there is no room for text");
  call.note_result(out, nullptr, std::min<size_t>(text.size() + 1, capacity));
  copy_text(text, out, capacity);
  return hipSuccess;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  return device ? call.give(properties, properties_of(call, *device)) : call.error;
}

FENCELINE_EXPORT hipError_t hipGetDevicePropertiesR0600(hip::Properties6* properties, int ordinal) {
  Call call("hipGetDeviceProperties", kQuery);
  const GpuContext* device = call.context(ordinal);
  if (!device) return call.error;
  auto p = properties_of<hip::Properties6>(call, *device);
  uuid_of(*device).copy(p.uuid, sizeof p.uuid);
  p.sharedMemPerMultiprocessor = p.sharedMemPerBlockOptin = p.sharedMemPerBlock;
  p.regsPerMultiprocessor = p.regsPerBlock;
  p.maxBlocksPerMultiProcessor = kWavesPerComputeUnit;
  p.deviceOverlap = p.asyncEngineCount = p.unifiedAddressing = p.streamPrioritiesSupported = 1;
  p.hostNativeAtomicSupported = p.canUseHostPointerForRegisteredMem = p.hostRegisterSupported = 1;
  p.memoryPoolsSupported = p.ipcEventSupported = 1;
  return call.give(properties, p);
}

FENCELINE_EXPORT hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  if (device && call.give(uuid, hipUUID{}) == hipSuccess)
    uuid_of(*device).copy(uuid->bytes, sizeof uuid->bytes);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute,
                                                  int ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  if (!device) return call.error;
  if (const auto found = attribute_of(properties_of(call, *device), attribute)) {
    return call.give(value, *found);
  }
  if (const auto found = later_attribute(attribute)) return call.give(value, *found);
  call.refuse(fmt::format("for attribute {}", static_cast<int>(attribute)));
}

FENCELINE_EXPORT hipError_t hipDeviceGetName(char* name, int capacity, hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  return device ? give_text(call, properties_of(call, *device).name, name, capacity) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetPCIBusId(char* id, int capacity, int ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  if (!device) return call.error;
  return give_text(call, fmt::format("0000:{:02x}:00.0", properties_of(call, *device).pciBusID), id,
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
  return call.context(ordinal) ? call.give(bytes, kMemoryPerGpu) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  Call call(__func__, kQuery);
  call.give_if_wanted(free, call.context().gpu.free_bytes());
  call.give_if_wanted(total, kMemoryPerGpu);
  return hipSuccess;
}
