// What a kernel needs, and how many of its workgroups fit.
#include "sim/runtime/hip/launch.h"

using namespace fenceline;
using hip::Call;
using hip::kernel_of;
using hip::kQuery;

FENCELINE_EXPORT hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes,
                                                 const void* function) {
  Call call(__func__, kQuery);
  const LoadedKernel* kernel = kernel_of(call, function);
  if (!kernel) return call.error;
  hipFuncAttributes found{};
  found.binaryVersion = 94;
  found.sharedSizeBytes = kernel->info->static_lds;
  found.maxDynamicSharedSizeBytes = static_cast<int>(kLdsPerComputeUnit - kernel->info->static_lds);
  found.maxThreadsPerBlock = static_cast<int>(kernel->info->max_threads);
  found.numRegs = static_cast<int>(kernel->info->vector_registers);
  return call.give(attributes, found);
}

FENCELINE_EXPORT hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                                                hipFunction_t function) {
  hipFuncAttributes all{};
  if (const hipError_t error = hipFuncGetAttributes(&all, function); error != hipSuccess)
    return error;
  Call call(__func__, kQuery);
  switch (attribute) {
    case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return call.give(value, all.maxThreadsPerBlock);
    case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return call.give(value, all.sharedSizeBytes);
    case HIP_FUNC_ATTRIBUTE_NUM_REGS: return call.give(value, all.numRegs);
    case HIP_FUNC_ATTRIBUTE_BINARY_VERSION: return call.give(value, all.binaryVersion);
    case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return call.give(value, all.maxDynamicSharedSizeBytes);
    default: return call.give(value, 0);
  }
}

// These are hints, which AMD GPUs ignore too.
FENCELINE_EXPORT hipError_t hipFuncSetAttribute(const void* /*function*/,
                                                hipFuncAttribute /*attribute*/, int /*value*/) {
  return hipSuccess;
}
FENCELINE_EXPORT hipError_t hipFuncSetCacheConfig(const void* /*function*/,
                                                  hipFuncCache_t /*hint*/) {
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                         const void* function,
                                                                         int threads,
                                                                         size_t dynamic_lds) {
  Call call(__func__, kQuery);
  const LoadedKernel* kernel = kernel_of(call, function);
  if (!kernel) return call.error;
  if (threads <= 0) return call.fail(hipErrorInvalidValue, "the block is empty");
  if (static_cast<uint32_t>(threads) > kMaxWorkgroupThreads) return call.give(blocks, 0);
  return call.give(blocks, occupancy(*kernel->info, threads, dynamic_lds).workgroups);
}

FENCELINE_EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* function, int threads, size_t dynamic_lds, unsigned /*flags*/) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, dynamic_lds);
}

FENCELINE_EXPORT hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                              const void* function,
                                                              size_t dynamic_lds, int limit) {
  Call call(__func__, kQuery);
  const LoadedKernel* kernel = kernel_of(call, function);
  if (!kernel) return call.error;
  uint32_t size = kernel->info->max_threads;
  if (limit > 0) size = std::min<uint32_t>(size, limit);
  // The largest block that keeps a compute unit as full as any does.
  uint32_t best_size = 0;
  uint32_t best_count = 0;
  for (; size > 0; size = (size - 1) / kWaveSize * kWaveSize) {
    const uint32_t count = occupancy(*kernel->info, size, dynamic_lds).workgroups;
    if (size * count > best_size * best_count)
      std::tie(best_size, best_count) = std::pair(size, count);
  }
  call.give(blocks, best_count * call.machine.options().compute_units);
  call.give(threads, best_size);
  return call.error;
}

FENCELINE_EXPORT hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    int* blocks, hipFunction_t function, int threads, size_t dynamic_lds) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, static_cast<const void*>(function),
                                                      threads, dynamic_lds);
}

FENCELINE_EXPORT hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                                    hipFunction_t function,
                                                                    size_t dynamic_lds, int limit) {
  return hipOccupancyMaxPotentialBlockSize(blocks, threads, static_cast<const void*>(function),
                                           dynamic_lds, limit);
}
