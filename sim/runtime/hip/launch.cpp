#include "sim/runtime/hip/launch.h"

#include <fmt/core.h>

#include <cstring>

#include "sim/engine/gpu/occupancy.h"
#include "sim/engine/memory/rmw.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;
using hip::LaunchConfiguration;

namespace {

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
                     fmt::format("a block of {} threads is above the limit of {}", threads,
                                 kMaxWorkgroupThreads));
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
  const bool lacks_lds = fit.limited_by == Scarce::kLds;
  return call.fail(
      lacks_lds ? hipErrorInvalidValue : hipErrorLaunchOutOfResources,
      fmt::format("one block needs more {} than a compute unit has", name(fit.limited_by)));
}

// `extra` has pairs of a key and a value.
std::span<const std::byte> argument_buffer(void** extra) {
  const std::byte* bytes = nullptr;
  size_t size = 0;
  for (; extra && *extra && *extra != HIP_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) bytes = static_cast<const std::byte*>(extra[1]);
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const size_t*>(extra[1]);
  }
  return {bytes, bytes ? size : 0};
}

// An argument that is partly unwritten may be a struct with padding.
void check_written(const Call& call, uintptr_t argument, uint32_t size) {
  Unwritten& unwritten = call.machine.memory().unwritten;
  if (!unwritten.tracks || size > kWordBytes) return;
  const abi::Taint taint = unwritten.load({}, nullptr, argument, size);
  if (taint.bits == low_bytes(~uint64_t{0}, size))
    unwritten.use(call.host.where(), abi::Use::kCall, taint.origin);
}

// Each launch has counters of its own, which every GPU can reach.
uintptr_t new_grid_barrier(const Call& call) {
  static const std::string kName = "grid barrier";
  return call.machine
      .allocate_or_stop({.kind = RegionKind::kManaged,
                         .initialized = true,
                         .size = sizeof(uint64_t),
                         .name = &kName})
      .base;
}

bool make_cooperative(Call& call, KernelCall& launch) {
  const uint64_t room =
      uint64_t{call.machine.options().compute_units} *
      occupancy(*launch.kernel.info, launch.block.volume(), launch.dynamic_lds).workgroups;
  if (launch.grid.volume() > room) {
    call.fail(hipErrorCooperativeLaunchTooLarge,
              fmt::format("the grid has {} workgroups, and {} can be resident",
                          launch.grid.volume(), room));
    return false;
  }
  launch.cooperation.counter = new_grid_barrier(call);
  return true;
}

enum class Style : bool { kOrdinary, kCooperative };

hipError_t launch_kernel(Call& call, Style style, const void* function,
                         const LaunchConfiguration& shape, void** arguments,
                         void** extra = nullptr) {
  const LoadedKernel* kernel = hip::kernel_of(call, function);
  Stream* stream = kernel ? call.stream(shape.stream) : nullptr;
  if (stream && kernel->loaded_on.value_or(stream->device) != stream->device) {
    return call.fail(hipErrorInvalidDevice,
                     fmt::format("{} is launched on GPU {}, but its module was loaded on GPU {}; "
                                 "load it once for each GPU",
                                 kernel->info->name, raw(stream->device), raw(*kernel->loaded_on)));
  }
  auto launch = stream ? hip::prepare_launch(call, kernel, shape, arguments, extra) : std::nullopt;
  if (!launch || (style == Style::kCooperative && !make_cooperative(call, *launch)))
    return call.error;
  // Programs drop this error, and then check their launch with hipGetLastError.
  if (call.thread.last_error == hipErrorPeerAccessAlreadyEnabled) call.decline(hipSuccess);
  return call.submit(*stream, std::move(*launch));
}

// Either event may be null.
hipError_t launch_between(std::string_view name, const void* function,
                          const LaunchConfiguration& shape, void** arguments, void** extra,
                          std::pair<hipEvent_t, hipEvent_t> events, unsigned flags) {
  Call call(name);
  if (flags != 0) call.refuse("with hipExtAnyOrderLaunch");
  hipError_t error = events.first ? hipEventRecord(events.first, shape.stream) : hipSuccess;
  if (error == hipSuccess)
    error = launch_kernel(call, Style::kOrdinary, function, shape, arguments, extra);
  return error == hipSuccess && events.second ? hipEventRecord(events.second, shape.stream) : error;
}

// Makes each of the streams wait for what all of them hold now.
void join_streams(const Call& call, const std::vector<Stream*>& streams) {
  std::vector<Dependency> all;
  all.reserve(streams.size());
  for (Stream* stream : streams) all.push_back({stream->enqueue(Marker{}, call.site)});
  for (Stream* stream : streams) stream->enqueue(Marker{}, call.site, all);
}

}  // namespace

const LoadedKernel* hip::kernel_of(Call& call, const void* function) {
  const auto found = call.process.program().kernels.find(function);
  if (found != call.process.program().kernels.end()) return &found->second;
  const LoadedKernel* kernel =
      call.runtime.functions.find(static_cast<hipFunction_t>(const_cast<void*>(function)));
  if (!kernel)
    call.fail(hipErrorInvalidDeviceFunction,
              "the function is not a kernel, or its module has been unloaded");
  return kernel;
}

std::optional<KernelCall> hip::prepare_launch(Call& call, const LoadedKernel* kernel,
                                              const LaunchConfiguration& shape, void** arguments,
                                              void** extra) {
  if (!kernel) return std::nullopt;
  KernelCall launch{*kernel,
                    {shape.grid.x, shape.grid.y, shape.grid.z},
                    {shape.block.x, shape.block.y, shape.block.z},
                    static_cast<uint32_t>(shape.dynamic_lds)};
  if (check_shape(call, launch, shape.dynamic_lds) != hipSuccess) return std::nullopt;
  const std::span<const std::byte> buffer = argument_buffer(extra);
  for (const Argument& argument : kernel->info->arguments) {
    if (!arguments && argument.packed_offset + argument.size > buffer.size()) {
      call.fail(
          hipErrorInvalidValue,
          fmt::format("{} takes {} arguments, which do not fit in the {} bytes that are given",
                      kernel->info->name, kernel->info->arguments.size(), buffer.size()));
      return std::nullopt;
    }
    const void* value = arguments ? *arguments++ : buffer.data() + argument.packed_offset;
    check_written(call, reinterpret_cast<uintptr_t>(value), argument.size);
    launch.arguments.resize(argument.offset + argument.size);
    std::memcpy(launch.arguments.data() + argument.offset, value, argument.size);
  }
  return launch;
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
                                            hipStream_t stream) {
  Call call("the launch");
  call.returns_to_program = !std::exchange(call.thread.in_chevron_launch, false);
  return launch_kernel(call, Style::kOrdinary, function, {grid, block, dynamic_lds, stream},
                       arguments);
}

FENCELINE_EXPORT hipError_t hipExtLaunchKernel(const void* function, dim3 grid, dim3 block,
                                               void** arguments, size_t dynamic_lds,
                                               hipStream_t stream, hipEvent_t start,
                                               hipEvent_t stop, int flags) {
  return launch_between(__func__, function, {grid, block, dynamic_lds, stream}, arguments, nullptr,
                        {start, stop}, flags);
}

// Its grid is counted in threads.
FENCELINE_EXPORT hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t x, uint32_t y,
                                                     uint32_t z, uint32_t block_x, uint32_t block_y,
                                                     uint32_t block_z, size_t dynamic_lds,
                                                     hipStream_t stream, void** arguments,
                                                     void** extra, hipEvent_t start,
                                                     hipEvent_t stop, uint32_t flags) {
  const auto count = [&, name = __func__](uint32_t threads, uint32_t block) {
    if (block != 0 && threads % block != 0)
      Call(name, kQuery).refuse("with a last workgroup that is not whole");
    return block == 0 ? 0 : threads / block;
  };
  return launch_between(__func__, function,
                        {{count(x, block_x), count(y, block_y), count(z, block_z)},
                         {block_x, block_y, block_z},
                         dynamic_lds,
                         stream},
                        arguments, extra, {start, stop}, flags);
}

FENCELINE_EXPORT hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x,
                                                  unsigned grid_y, unsigned grid_z,
                                                  unsigned block_x, unsigned block_y,
                                                  unsigned block_z, unsigned dynamic_lds,
                                                  hipStream_t stream, void** arguments,
                                                  void** extra) {
  Call call(__func__);
  return launch_kernel(call, Style::kOrdinary, function,
                       {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_lds, stream},
                       arguments, extra);
}

FENCELINE_EXPORT hipError_t hipLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                                       void** arguments, unsigned dynamic_lds,
                                                       hipStream_t stream) {
  Call call(__func__);
  return launch_kernel(call, Style::kCooperative, function, {grid, block, dynamic_lds, stream},
                       arguments);
}

FENCELINE_EXPORT hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function,
                                                             unsigned grid_x, unsigned grid_y,
                                                             unsigned grid_z, unsigned block_x,
                                                             unsigned block_y, unsigned block_z,
                                                             unsigned dynamic_lds,
                                                             hipStream_t stream, void** arguments) {
  Call call(__func__);
  return launch_kernel(call, Style::kCooperative, function,
                       {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_lds, stream},
                       arguments);
}

FENCELINE_EXPORT hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* list, int count,
                                                                  unsigned flags) {
  Call call(__func__);
  if (!list || count <= 0) return call.fail(hipErrorInvalidValue, "the list of launches is empty");
  std::vector<Stream*> streams;
  std::vector<KernelCall> launches;
  Cooperation all{.multi_counter = new_grid_barrier(call)};
  for (const hipLaunchParams& one : std::span(list, count)) {
    Stream* stream = call.stream(one.stream);
    auto launch = stream ? hip::prepare_launch(call, hip::kernel_of(call, one.func),
                                               {one.gridDim, one.blockDim, one.sharedMem}, one.args)
                         : std::nullopt;
    if (!launch || !make_cooperative(call, *launch)) return call.error;
    if (call.capture_of(*stream)) call.refuse("in a stream that is capturing");
    if (std::ranges::count(streams, stream->device, &Stream::device) != 0)
      return call.fail(hipErrorInvalidDevice, "two of the streams are on one GPU");
    launch->cooperation.rank = all.grids++;
    launch->cooperation.threads_before = all.threads;
    all.workgroups += launch->grid.volume();
    all.threads += launch->grid.volume() * launch->block.volume();
    streams.push_back(stream);
    launches.push_back(std::move(*launch));
  }
  if ((flags & hipCooperativeLaunchMultiDeviceNoPreSync) == 0) join_streams(call, streams);
  for (KernelCall& launch : launches) {
    Cooperation& own = launch.cooperation;
    own = {own.counter,    all.multi_counter, all.grids,         own.rank,
           all.workgroups, all.threads,       own.threads_before};
    call.submit(*streams[own.rank], launch);
  }
  if ((flags & hipCooperativeLaunchMultiDeviceNoPostSync) == 0) join_streams(call, streams);
  return hipSuccess;
}
