#include "sim/runtime/hip/properties.h"

#include <fmt/core.h>

#include <climits>

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

static_assert(sizeof(hipDeviceProp_t) == 1472, "as in HIP 6 and 7");

void copy_text(std::string_view text, char* out, size_t capacity) {
  out[text.copy(out, capacity - 1)] = '\0';
}

// A program may store there, to flush a cache that these GPUs do not have.
unsigned* flush_registers(const Call& call) {
  struct Registers {
    unsigned* words = nullptr;
  };
  static const auto* const kName = new std::string("flush registers");
  unsigned*& words = call.process.state<Registers>().words;
  if (!words) {
    const Region region{.kind = RegionKind::kPinned,
                        .initialized = true,
                        .size = 2 * sizeof(unsigned) * call.machine.devices().size(),
                        .name = kName};
    words = std::bit_cast<unsigned*>(call.machine.allocate_or_stop(region).base);
  }
  return words;
}

// Both layouts have these members.
template <class Properties>
Properties common_properties(const Call& call, const GpuContext& device) {
  const Manifest& unit = call.process.image().main_unit();
  const GpuModel& model = call.machine.model();
  const bool is_model = unit.target == model.target;
  Properties p{};
  copy_text(is_model ? std::string(model.name) : "AMD " + unit.target, p.name, sizeof p.name);
  copy_text(unit.target + (is_model ? ":sramecc+:xnack-" : ""), p.gcnArchName,
            sizeof p.gcnArchName);
  std::tie(p.major, p.minor) = hip::version_of_target(call);
  p.gcnArch = std::stoi(unit.target.substr(3));
  p.cooperativeLaunch = p.cooperativeMultiDeviceLaunch = 1;
  p.cooperativeMultiDeviceUnmatchedFunc = p.cooperativeMultiDeviceUnmatchedGridDim = 1;
  p.cooperativeMultiDeviceUnmatchedBlockDim = p.cooperativeMultiDeviceUnmatchedSharedMem = 1;
  p.totalGlobalMem = model.memory_bytes;
  p.totalConstMem = p.memPitch = INT_MAX;
  p.sharedMemPerBlock = p.maxSharedMemoryPerMultiProcessor = model.lds_bytes;
  p.regsPerBlock = call.is_before(7) ? 1 << 16 : 1 << 17;
  p.warpSize = static_cast<int>(unit.wave_size);
  p.maxThreadsPerBlock = kMaxWorkgroupThreads;
  std::ranges::fill(p.maxThreadsDim, kMaxWorkgroupThreads);
  std::ranges::copy(std::array{INT_MAX, 1 << 16, 1 << 16}, p.maxGridSize);
  p.multiProcessorCount = static_cast<int>(call.machine.options().compute_units);
  p.maxThreadsPerMultiProcessor = kWavesPerComputeUnit * kWaveSize;
  p.clockRate = model.clock_khz;
  p.clockInstructionRate = 1'000'000;
  p.memoryClockRate = model.memory_clock_khz;
  p.memoryBusWidth = 8192;
  p.l2CacheSize = 4 << 20;
  p.pciBusID = raw(device.gpu.id) + 1;
  p.textureAlignment = p.texturePitchAlignment = 256;
  p.hdpMemFlushCntl = flush_registers(call) + size_t{2} * raw(device.gpu.id);
  p.hdpRegFlushCntl = p.hdpMemFlushCntl + 1;
  p.concurrentKernels = p.canMapHostMemory = p.isLargeBar = p.ECCEnabled = p.asicRevision = 1;
  p.managedMemory = p.concurrentManagedAccess = 1;
  p.arch.hasGlobalInt32Atomics = p.arch.hasGlobalInt64Atomics = 1;
  p.arch.hasSharedInt32Atomics = p.arch.hasSharedInt64Atomics = 1;
  p.arch.hasGlobalFloatAtomicExch = p.arch.hasSharedFloatAtomicExch = 1;
  p.arch.hasFloatAtomicAdd = p.arch.hasDoubles = p.arch.has3dGrid = 1;
  p.arch.hasWarpVote = p.arch.hasWarpBallot = p.arch.hasWarpShuffle = 1;
  p.arch.hasThreadFenceSystem = 1;
  return p;
}

// What fits is written, even if not all does.
hipError_t give_text(Call& call, std::string_view text, char* out, int capacity, bool must_fit) {
  if (!call.require(out && capacity > 0, "there is no room for text")) return call.error;
  call.note_result(out, nullptr, std::min<size_t>(text.size() + 1, capacity));
  copy_text(text, out, capacity);
  call.require(!must_fit || std::cmp_less(text.size(), capacity),
               "there is too little room for the text");
  return call.error;
}

}  // namespace

// The last two characters of a target are its minor version and its stepping.
std::pair<int, int> hip::version_of_target(const Call& call) {
  const std::string& target = call.process.image().main_unit().target;
  return {std::stoi(target.substr(3, target.size() - 5)), target[target.size() - 2] - '0'};
}

hipDeviceProp_t hip::properties_of(const Call& call, const GpuContext& device) {
  auto p = common_properties<hipDeviceProp_t>(call, device);
  fmt::format("{:016x}", raw(device.gpu.id) + 1).copy(p.uuid.bytes, sizeof p.uuid.bytes);
  p.sharedMemPerBlockOptin = p.sharedMemPerBlock;
  p.sharedMemPerMultiprocessor =
      p.sharedMemPerBlock * (call.is_before(7, 2) ? p.multiProcessorCount : 1);
  p.regsPerMultiprocessor = p.regsPerBlock;
  p.maxBlocksPerMultiProcessor = call.is_before(7) ? 2 : kWavesPerComputeUnit;
  p.asyncEngineCount = 8;
  p.persistingL2CacheMaxSize = p.l2CacheSize;
  p.deviceOverlap = p.streamPrioritiesSupported = p.globalL1CacheSupported =
      p.localL1CacheSupported = 1;
  p.hostNativeAtomicSupported = p.hostRegisterSupported = p.memoryPoolsSupported =
      p.ipcEventSupported = 1;
  p.memoryPoolSupportedHandleTypes = hipMemHandleTypePosixFileDescriptor;
  return p;
}

FENCELINE_EXPORT hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t* properties, int ordinal) {
  Call call("hipGetDeviceProperties", kQuery);
  call.require_given({properties});
  const GpuContext* device = call.context(ordinal);
  return device ? call.give(properties, hip::properties_of(call, *device)) : call.error;
}

// For code that is built with the plain headers of HIP 5.
#undef hipGetDeviceProperties
FENCELINE_EXPORT hipError_t hipGetDeviceProperties(hipDeviceProp_tR0000* properties, int ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  return device ? call.give(properties, common_properties<hipDeviceProp_tR0000>(call, *device))
                : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  return device ? call.give(uuid, hip::properties_of(call, *device).uuid) : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetName(char* name, int capacity, hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  return device ? give_text(call, hip::properties_of(call, *device).name, name, capacity, false)
                : call.error;
}

FENCELINE_EXPORT hipError_t hipDeviceGetPCIBusId(char* id, int capacity, int ordinal) {
  Call call(__func__, kQuery);
  const GpuContext* device = call.context(ordinal);
  if (!device) return call.error;
  return give_text(call,
                   fmt::format("0000:{:02x}:00.0", hip::properties_of(call, *device).pciBusID), id,
                   capacity, true);
}

FENCELINE_EXPORT hipError_t hipDeviceComputeCapability(int* major, int* minor,
                                                       hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  call.context(ordinal);
  call.give(major, hip::version_of_target(call).first);
  return call.give(minor, hip::version_of_target(call).second);
}

FENCELINE_EXPORT hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t ordinal) {
  Call call(__func__, kQuery);
  call.context(ordinal);
  return call.give(bytes, call.machine.model().memory_bytes);
}

FENCELINE_EXPORT hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  const Call call(__func__, kQuery);
  call.give_if_wanted(free, call.context().gpu.free_bytes());
  call.give_if_wanted(total, call.machine.model().memory_bytes);
  return hipSuccess;
}
