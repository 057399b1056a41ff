// Registering, launching and sizing kernels.
#include <fmt/core.h>

#include "sim/hip/call.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

// What clang passes to __hipRegisterFatBinary. Its binary is the module's description.
struct FatBinaryWrapper {
  uint32_t magic;
  uint32_t version;
  const abi::Module* binary;
};

const LoadedKernel* kernel_of(Call& call, const void* function) {
  const auto found = call.machine.image.kernels.find(function);
  if (found != call.machine.image.kernels.end()) return &found->second;
  call.fail(hipErrorInvalidDeviceFunction, "the function is not a kernel");
  return nullptr;
}

hipError_t check_shape(Call& call, const KernelCall& launch, size_t dynamic_lds) {
  const KernelInfo& info = *launch.kernel.info;
  const Dim3& grid = launch.grid;
  const Dim3& block = launch.block;
  const uint64_t threads = block.volume();
  if (threads == 0 || grid.x == 0 || grid.y == 0 || grid.z == 0) {
    return call.fail(hipErrorInvalidConfiguration, "the grid or the block is empty");
  }
  if (std::max<uint64_t>({block.x, block.y, block.z, threads}) > kMaxWorkgroupThreads) {
    return call.fail(hipErrorInvalidConfiguration,
                     fmt::format("a block of {} threads is above the limit of 1024", threads));
  }
  if (std::max({uint64_t{grid.x} * block.x, uint64_t{grid.y} * block.y,
                uint64_t{grid.z} * block.z}) > UINT32_MAX) {
    return call.fail(hipErrorInvalidConfiguration, "a dimension has 2^32 threads or more");
  }
  if (threads > info.max_threads) {
    return call.fail(hipErrorLaunchFailure,
                     fmt::format("a block of {} threads is above the launch bound of {}", threads,
                                 info.max_threads));
  }
  const Occupancy fit = occupancy(info, threads, dynamic_lds);
  if (fit.workgroups != 0) return hipSuccess;
  return call.fail(fit.limited_by == "LDS" ? hipErrorInvalidValue : hipErrorLaunchOutOfResources,
                   fmt::format("one block needs more {} than a compute unit has", fit.limited_by));
}

}  // namespace

FENCELINE_EXPORT const LoadedModule* __hipRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  Machine& machine = *Machine::current();
  if (const LoadedModule* module = machine.image.find(wrapper->binary)) return module;
  machine.stop({.kind = Incident::Kind::kUnsupported,
                .what = "device code that fenceline cc did not compile",
                .where = machine.running()});
}

FENCELINE_EXPORT void __hipUnregisterFatBinary(const LoadedModule* /*module*/) {}

// Clang passes further arguments to these two, which carry nothing that is needed.
FENCELINE_EXPORT int __hipRegisterFunction(const LoadedModule* module, const void* function,
                                           const char* symbol) {
  if (const auto found = module->kernel_indices.find(symbol);
      found != module->kernel_indices.end()) {
    Machine::current()->image.kernels[function] = {module, &module->manifest.kernels[found->second],
                                                   module->abi->kernels[found->second]};
  }
  return 0;
}

FENCELINE_EXPORT void __hipRegisterVar(const LoadedModule* module, const void* variable,
                                       const char* symbol) {
  const std::vector<VariableInfo>& variables = module->manifest.variables;
  const auto found = std::ranges::find(variables, std::string_view(symbol), &VariableInfo::symbol);
  if (found == variables.end()) return;
  Machine::current()->image.variables[variable] = {module,
                                                   static_cast<size_t>(found - variables.begin())};
}

FENCELINE_EXPORT hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t dynamic_lds,
                                                       hipStream_t stream) {
  Call(__func__, kQuery).thread.configurations.push_back({grid, block, dynamic_lds, stream});
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* dynamic_lds,
                                                      hipStream_t* stream) {
  const Call call(__func__, kQuery);
  auto& configurations = call.thread.configurations;
  if (configurations.empty()) configurations.push_back({dim3(0), dim3(0)});
  const hip::LaunchConfiguration& last = configurations.back();
  std::tie(*grid, *block, *dynamic_lds, *stream) =
      std::tie(last.grid, last.block, last.dynamic_lds, last.stream);
  configurations.pop_back();
  call.thread.in_chevron_launch = true;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipLaunchKernel(const void* function, dim3 grid, dim3 block,
                                            void** arguments, size_t dynamic_lds,
                                            hipStream_t handle) {
  Call call("the launch");
  call.returns_to_program = !std::exchange(call.thread.in_chevron_launch, false);
  const LoadedKernel* kernel = kernel_of(call, function);
  Stream* stream = kernel ? call.stream(handle) : nullptr;
  if (!stream) return call.error;

  KernelCall launch{*kernel,
                    {grid.x, grid.y, grid.z},
                    {block.x, block.y, block.z},
                    static_cast<uint32_t>(dynamic_lds)};
  if (check_shape(call, launch, dynamic_lds) != hipSuccess) return call.error;
  Machine::current()->spend_threads(launch.grid, launch.block);
  for (const Argument& argument : kernel->info->arguments) {
    launch.arguments.resize(argument.offset + argument.size);
    std::memcpy(launch.arguments.data() + argument.offset, *arguments++, argument.size);
  }
  // Programs drop this error, and then check their launch with hipGetLastError.
  if (call.thread.last_error == hipErrorPeerAccessAlreadyEnabled) call.decline(hipSuccess);
  stream->enqueue(std::move(launch), call.site);
  return hipSuccess;
}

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
  call.give(blocks, best_count * call.machine.options.compute_units);
  call.give(threads, best_size);
  return call.error;
}
