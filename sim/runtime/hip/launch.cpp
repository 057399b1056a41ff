#include "sim/runtime/hip/launch.h"

#include <fmt/core.h>

#include <cstring>

#include "sim/engine/gpu/occupancy.h"
#include "sim/engine/memory/rmw.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;
using hip::LaunchConfiguration;
using hip::LaunchStyle;

namespace {

hipError_t check_shape(Call& call, const KernelCall& launch, size_t dynamic_lds,
                       LaunchStyle style) {
  // ROCm 6 has one code for these, as has a launch from a module.
  const hipError_t bad_shape =
      (call.is_before(7) && style == LaunchStyle::kOrdinary) || launch.kernel.loaded_on
          ? hipErrorInvalidValue
          : hipErrorInvalidConfiguration;
  const KernelInfo& info = *launch.kernel.info;
  const Dim3& grid = launch.grid;
  const Dim3& block = launch.block;
  const uint64_t threads = block.volume();
  if (threads == 0 || grid.x == 0 || grid.y == 0 || grid.z == 0) {
    return call.fail(bad_shape, "the grid or the block is empty");
  }
  if (std::max<uint64_t>({block.x, block.y, block.z, threads}) > kMaxWorkgroupThreads) {
    return call.fail(bad_shape, fmt::format("a block of {} threads is above the limit of {}",
                                            threads, kMaxWorkgroupThreads));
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
  const Occupancy fit = occupancy(call.machine.model(), info, threads, dynamic_lds);
  if (fit.workgroups != 0) return hipSuccess;
  const bool lacks_lds = fit.limited_by == Scarce::kLds;
  return call.fail(
      !lacks_lds                           ? hipErrorLaunchOutOfResources
      : style == LaunchStyle::kCooperative ? hipErrorCooperativeLaunchTooLarge
                                           : hipErrorInvalidValue,
      fmt::format("one block needs more {} than a compute unit has", name(fit.limited_by)));
}

// `extra` has pairs of a key and a value.
std::span<const std::byte> argument_buffer(void** extra) {
  const std::byte* bytes = nullptr;
  size_t size = 0;
  for (; extra && *extra && *extra != HIP_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) bytes = static_cast<const std::byte*>(extra[1]);
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[1])
      size = *static_cast<const size_t*>(extra[1]);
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

bool make_cooperative(Call& call, KernelCall& launch) {
  const uint64_t room = uint64_t{call.machine.options().compute_units} *
                        hip::promised_workgroups(call, *launch.kernel.info, launch.block.volume(),
                                                 launch.dynamic_lds);
  if (call.require(launch.grid.volume() <= room,
                   fmt::format("the grid has {} workgroups, and {} can be resident",
                               launch.grid.volume(), room),
                   hipErrorCooperativeLaunchTooLarge))
    launch.cooperation.counter = hip::new_grid_barrier(call);
  return !call.failed();
}

// Either event may be null.
struct LaunchEvents {
  hipEvent_t start = nullptr;
  hipEvent_t stop = nullptr;
};

hipError_t launch_kernel(Call& call, LaunchStyle style, const void* function,
                         const LaunchConfiguration& shape, void** arguments, void** extra = nullptr,
                         LaunchEvents events = {}) {
  Stream* stream = call.stream(shape.stream);
  const LoadedKernel* kernel = hip::kernel_of(call, function);
  if (call.failed()) return call.error;
  if (stream->device != call.host.device && !call.is_before(7) && !call.capture_of(*stream)) {
    return call.fail(
        hipErrorInvalidResourceHandle,
        fmt::format(
            "the stream is on GPU {}, and GPU {} is current; ROCm 7 needs hipSetDevice first",
            raw(stream->device), raw(call.host.device)));
  }
  if (kernel->loaded_on.value_or(stream->device) != stream->device) {
    return call.fail(hipErrorInvalidDevice,
                     fmt::format("{} is launched on GPU {}, but its module was loaded on GPU {}; "
                                 "load it once for each GPU",
                                 kernel->info->name, raw(stream->device), raw(*kernel->loaded_on)));
  }
  for (hipEvent_t event : {events.start, events.stop}) {
    if (event) call.find(call.runtime.events, event, "the event");
  }
  auto launch = hip::prepare_launch(call, kernel, shape, arguments, extra, style);
  if (!launch) return call.error;
  if (const hipError_t error =
          events.start ? hipEventRecord(events.start, shape.stream) : hipSuccess)
    return error;
  const hipKernelNodeParams given{.blockDim = shape.block,
                                  .func = const_cast<void*>(function),
                                  .gridDim = shape.grid,
                                  .sharedMemBytes = static_cast<unsigned>(shape.dynamic_lds)};
  if (style == LaunchStyle::kCooperative && call.is_before(7)) {
    call.report_if_capturing(*stream);
    stream->enqueue(std::move(*launch), call.site);
  } else {
    call.submit(*stream, {std::move(*launch), hipGraphNodeTypeKernel, given});
  }
  return events.stop && !call.failed() ? hipEventRecord(events.stop, shape.stream) : call.error;
}

hipError_t launch_between(std::string_view name, const void* function,
                          const LaunchConfiguration& shape, void** arguments, void** extra,
                          LaunchEvents events, unsigned flags) {
  Call call(name);
  if (flags != 0) call.refuse("with hipExtAnyOrderLaunch");
  return launch_kernel(call, LaunchStyle::kOrdinary, function, shape, arguments, extra, events);
}

LaunchStyle style_of(Call& call, const hipLaunchAttribute* attributes, unsigned count) {
  if (!call.require(attributes || count == 0, "the list of attributes is null"))
    return LaunchStyle::kOrdinary;
  for (const hipLaunchAttribute& attribute : std::span(attributes, count)) {
    if (!call.require(attribute.id == hipLaunchAttributeCooperative,
                      "an attribute is not supported"))
      break;
    if (attribute.val.cooperative != 0) return LaunchStyle::kCooperative;
  }
  return LaunchStyle::kOrdinary;
}

}  // namespace

uintptr_t hip::new_grid_barrier(const Call& call) {
  static const auto* const kName = new std::string("grid barrier");
  return call.machine
      .allocate_or_stop({.kind = RegionKind::kManaged,
                         .initialized = true,
                         .size = sizeof(uint64_t),
                         .name = kName})
      .base;
}

const LoadedKernel* hip::kernel_of(Call& call, const void* function) {
  if (call.failed()) return nullptr;
  if (machine_code_kernels().contains(function))
    call.process.refuse(
        "a kernel that is machine code for a GPU; build its library with fenceline cc");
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
                                              void** extra, LaunchStyle style) {
  if (!kernel || !call.require(!arguments || !extra, "the arguments are given in two ways"))
    return std::nullopt;
  KernelCall launch{*kernel,
                    {shape.grid.x, shape.grid.y, shape.grid.z},
                    {shape.block.x, shape.block.y, shape.block.z},
                    static_cast<uint32_t>(shape.dynamic_lds)};
  if (check_shape(call, launch, shape.dynamic_lds, style) != hipSuccess ||
      (style == LaunchStyle::kCooperative && !make_cooperative(call, launch)))
    return std::nullopt;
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
    if (!call.require(value != nullptr, "the list of arguments has a null pointer"))
      return std::nullopt;
    check_written(call, reinterpret_cast<uintptr_t>(value), argument.size);
    launch.arguments.resize(argument.offset + argument.size);
    std::memcpy(launch.arguments.data() + argument.offset, value, argument.size);
  }
  return launch;
}

FENCELINE_EXPORT hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t dynamic_lds,
                                                       hipStream_t stream) {
  Call(__func__, hip::kSilent).thread.configurations.push_back({grid, block, dynamic_lds, stream});
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* dynamic_lds,
                                                      hipStream_t* stream) {
  const Call call(__func__, hip::kSilent);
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
  return launch_kernel(call, LaunchStyle::kOrdinary, function, {grid, block, dynamic_lds, stream},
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
  block_x = std::min(block_x, x);
  block_y = std::min(block_y, y);
  block_z = std::min(block_z, z);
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
  return launch_kernel(call, LaunchStyle::kOrdinary, function,
                       {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_lds, stream},
                       arguments, extra);
}

FENCELINE_EXPORT hipError_t hipLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                                       void** arguments, unsigned dynamic_lds,
                                                       hipStream_t stream) {
  Call call(__func__);
  return launch_kernel(call, LaunchStyle::kCooperative, function,
                       {grid, block, dynamic_lds, stream}, arguments);
}

FENCELINE_EXPORT hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function,
                                                             unsigned grid_x, unsigned grid_y,
                                                             unsigned grid_z, unsigned block_x,
                                                             unsigned block_y, unsigned block_z,
                                                             unsigned dynamic_lds,
                                                             hipStream_t stream, void** arguments) {
  Call call(__func__);
  return launch_kernel(call, LaunchStyle::kCooperative, function,
                       {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_lds, stream},
                       arguments);
}

FENCELINE_EXPORT hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* shape, const void* function,
                                               void** arguments) {
  Call call(__func__);
  if (!call.require(shape != nullptr, "the configuration is null", hipErrorInvalidConfiguration))
    return call.error;
  return launch_kernel(call, style_of(call, shape->attrs, shape->numAttrs), function,
                       {shape->gridDim, shape->blockDim, shape->dynamicSmemBytes, shape->stream},
                       arguments);
}

FENCELINE_EXPORT hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* shape,
                                                 hipFunction_t function, void** arguments,
                                                 void** extra) {
  Call call(__func__);
  if (!call.require_given({shape})) return call.error;
  return launch_kernel(call, style_of(call, shape->attrs, shape->numAttrs), function,
                       {{shape->gridDimX, shape->gridDimY, shape->gridDimZ},
                        {shape->blockDimX, shape->blockDimY, shape->blockDimZ},
                        shape->sharedMemBytes,
                        shape->hStream},
                       arguments, extra);
}
