// What a kernel needs, and how many of its workgroups AMD's runtime takes to fit.
#include "sim/runtime/hip/launch.h"
#include "sim/runtime/hip/properties.h"
#include "sim/support/round_up.h"

using namespace fenceline;
using hip::Call;
using hip::kernel_of;
using hip::kQuery;

namespace {

// They are kept only to be read back.
using KernelSettings = std::map<std::pair<const KernelInfo*, hipFuncAttribute>, int>;

hipFuncAttributes attributes_of(const Call& call, const KernelInfo& kernel) {
  const auto setting = [&](hipFuncAttribute attribute, int otherwise) {
    const KernelSettings& settings = call.process.state<KernelSettings>();
    return settings.contains({&kernel, attribute}) ? settings.at({&kernel, attribute}) : otherwise;
  };
  const auto [major, minor] = hip::version_of_target(call);
  hipFuncAttributes found{};
  found.binaryVersion = found.ptxVersion = 10 * major + minor;
  found.sharedSizeBytes = kernel.static_lds;
  found.maxDynamicSharedSizeBytes =
      setting(hipFuncAttributeMaxDynamicSharedMemorySize,
              static_cast<int>(call.machine.model().lds_bytes - kernel.static_lds));
  found.preferredShmemCarveout = setting(hipFuncAttributePreferredSharedMemoryCarveout, 0);
  found.maxThreadsPerBlock = static_cast<int>(kernel.max_threads);
  found.numRegs = static_cast<int>(kernel.vector_registers);
  return found;
}

hipError_t give_active_blocks(std::string_view name, int* blocks, const void* function, int threads,
                              size_t dynamic_lds, unsigned flags) {
  Call call(name, kQuery);
  call.require(blocks && flags <= hipOccupancyDisableCachingOverride,
               "the result pointer is null, or the flags are unknown");
  const LoadedKernel* kernel = kernel_of(call, function);
  if (!call.require(threads > 0, "the block is empty")) return call.error;
  if (std::cmp_greater(threads, kMaxWorkgroupThreads)) return call.give(blocks, 0);
  return call.give(blocks, hip::promised_workgroups(call, *kernel->info, threads, dynamic_lds));
}

// It takes no notice of a launch bound.
hipError_t give_potential_block(std::string_view name, int* blocks, int* threads,
                                const void* function, size_t dynamic_lds, int limit,
                                unsigned flags) {
  Call call(name, kQuery);
  call.require(blocks && threads && flags <= hipOccupancyDisableCachingOverride,
               "a result pointer is null, or the flags are unknown");
  const LoadedKernel* kernel = kernel_of(call, function);
  if (call.failed()) return call.error;
  const uint64_t wanted = limit > 0
                              ? std::min<uint64_t>(round_up(limit, kWaveSize), kMaxWorkgroupThreads)
                              : kMaxWorkgroupThreads;
  const auto size = std::min<uint32_t>(
      wanted, occupancy(call.machine.model(), *kernel->info, 1, 0).wavefronts * kWaveSize);
  call.give(blocks, hip::promised_workgroups(call, *kernel->info, size, dynamic_lds) *
                        call.machine.options().compute_units);
  return call.give(threads, size);
}

hipError_t check_hint(std::string_view name, const void* function, uint32_t hint, uint32_t last) {
  Call call(name, kQuery);
  kernel_of(call, function);
  call.require(hint <= last, "the hint is unknown");
  return call.error;
}

}  // namespace

uint32_t hip::promised_workgroups(const Call& call, const KernelInfo& kernel, uint32_t threads,
                                  size_t dynamic_lds) {
  const GpuModel& model = call.machine.model();
  const uint64_t lds = kernel.static_lds + std::min<uint64_t>(dynamic_lds, UINT32_MAX);
  const uint64_t by_wavefronts =
      occupancy(model, kernel, 1, 0).wavefronts * kWaveSize / round_up(threads, kWaveSize);
  return lds == 0 ? by_wavefronts : std::min(by_wavefronts, model.lds_bytes / lds);
}

FENCELINE_EXPORT hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes,
                                                 const void* function) {
  Call call(__func__, kQuery);
  call.require_given({attributes});
  const LoadedKernel* kernel = kernel_of(call, function);
  return kernel ? call.give(attributes, attributes_of(call, *kernel->info)) : call.error;
}

FENCELINE_EXPORT hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                                                hipFunction_t function) {
  Call call(__func__, kQuery);
  call.require_given({value});
  call.require(function != nullptr, "the function is null", hipErrorInvalidHandle);
  const LoadedKernel* kernel = kernel_of(call, function);
  if (!kernel) return call.error;
  const hipFuncAttributes all = attributes_of(call, *kernel->info);
  // In the order of hipFunction_attribute.
  const std::array values{all.maxThreadsPerBlock,
                          static_cast<int>(all.sharedSizeBytes),
                          static_cast<int>(all.constSizeBytes),
                          static_cast<int>(all.localSizeBytes),
                          all.numRegs,
                          all.ptxVersion,
                          all.binaryVersion,
                          all.cacheModeCA,
                          all.maxDynamicSharedSizeBytes,
                          all.preferredShmemCarveout};
  const auto index = std::bit_cast<uint32_t>(attribute);
  return call.require(index < values.size(), "the attribute is unknown")
             ? call.give(value, values[index])
             : call.error;
}

// Launches take no notice of these three.
FENCELINE_EXPORT hipError_t hipFuncSetAttribute(const void* function, hipFuncAttribute attribute,
                                                int value) {
  Call call(__func__, kQuery);
  const LoadedKernel* kernel = kernel_of(call, function);
  if (!kernel) return call.error;
  const bool fits = attribute == hipFuncAttributeMaxDynamicSharedMemorySize
                        ? value >= 0 && std::cmp_less_equal(value, call.machine.model().lds_bytes -
                                                                       kernel->info->static_lds)
                        : attribute == hipFuncAttributePreferredSharedMemoryCarveout &&
                              value >= -1 && value <= 100;
  if (call.require(fits || call.is_before(7),
                   "the attribute is unknown, or the value out of range"))
    call.process.state<KernelSettings>()[{kernel->info, attribute}] = value;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipFuncSetCacheConfig(const void* function, hipFuncCache_t hint) {
  return check_hint(__func__, function, hint, hipFuncCachePreferEqual);
}

FENCELINE_EXPORT hipError_t hipFuncSetSharedMemConfig(const void* function,
                                                      hipSharedMemConfig hint) {
  return check_hint(__func__, function, hint, hipSharedMemBankSizeEightByte);
}

FENCELINE_EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                         const void* function,
                                                                         int threads,
                                                                         size_t dynamic_lds) {
  return give_active_blocks(__func__, blocks, function, threads, dynamic_lds, 0);
}

FENCELINE_EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* function, int threads, size_t dynamic_lds, unsigned flags) {
  return give_active_blocks(__func__, blocks, function, threads, dynamic_lds, flags);
}

FENCELINE_EXPORT hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    int* blocks, hipFunction_t function, int threads, size_t dynamic_lds) {
  return give_active_blocks(__func__, blocks, function, threads, dynamic_lds, 0);
}

FENCELINE_EXPORT hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, hipFunction_t function, int threads, size_t dynamic_lds, unsigned flags) {
  return give_active_blocks(__func__, blocks, function, threads, dynamic_lds, flags);
}

FENCELINE_EXPORT hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                              const void* function,
                                                              size_t dynamic_lds, int limit) {
  return give_potential_block(__func__, blocks, threads, function, dynamic_lds, limit, 0);
}

FENCELINE_EXPORT hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                                    hipFunction_t function,
                                                                    size_t dynamic_lds, int limit) {
  return give_potential_block(__func__, blocks, threads, function, dynamic_lds, limit, 0);
}

FENCELINE_EXPORT hipError_t
hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads, hipFunction_t function,
                                                 size_t dynamic_lds, int limit, unsigned flags) {
  return give_potential_block(__func__, blocks, threads, function, dynamic_lds, limit, flags);
}
