// One call that launches on several GPUs.
#include "sim/runtime/hip/launch.h"
#include "sim/runtime/hip/waits.h"

using namespace fenceline;
using hip::Call;
using hip::LaunchStyle;

namespace {

constexpr unsigned kGridFlags =
    hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync;

bool is_same_size(const dim3& a, const dim3& b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

void join_grids(const Call& call, std::vector<KernelCall>& launches) {
  Cooperation all{.multi_counter = hip::new_grid_barrier(call)};
  for (KernelCall& launch : launches) {
    launch.cooperation.rank = all.grids++;
    launch.cooperation.threads_before = all.threads;
    all.workgroups += launch.grid.volume();
    all.threads += launch.grid.volume() * launch.block.volume();
  }
  for (KernelCall& launch : launches) {
    Cooperation& own = launch.cooperation;
    own = {own.counter,    all.multi_counter, all.grids,         own.rank,
           all.workgroups, all.threads,       own.threads_before};
  }
}

bool is_list_of_grids(Call& call, const void* list, int64_t count, unsigned flags) {
  call.require(list && count > 0 && (flags & ~kGridFlags) == 0,
               "the list of launches is empty, or the flags are unknown");
  return call.require(count <= std::ssize(call.machine.devices()),
                      "there are more launches than GPUs",
                      call.is_before(7) ? hipErrorInvalidValue : hipErrorInvalidDevice);
}

// Unless the flags say otherwise, the host waits for each stream before and after.
hipError_t launch_grids(Call& call, std::span<const hipLaunchParams> list, unsigned flags,
                        LaunchStyle style) {
  std::vector<Stream*> streams;
  std::vector<KernelCall> launches;
  for (const hipLaunchParams& one : list) {
    call.require(one.stream != nullptr, "a stream is null", hipErrorInvalidHandle);
    call.require(
        call.is_before(7) || (one.func == list[0].func && one.sharedMem == list[0].sharedMem &&
                              is_same_size(one.gridDim, list[0].gridDim) &&
                              is_same_size(one.blockDim, list[0].blockDim)),
        "the launches differ in kernel or shape");
    Stream* stream = call.stream(one.stream);
    auto launch =
        hip::prepare_launch(call, hip::kernel_of(call, one.func),
                            {one.gridDim, one.blockDim, one.sharedMem}, one.args, nullptr, style);
    if (call.failed() ||
        !call.require(std::ranges::count(streams, stream->device, &Stream::device) == 0,
                      "two of the streams are on one GPU", hipErrorInvalidDevice))
      return call.error;
    if (const auto capture = call.capture_of(*stream))
      return call.invalidate(*capture, hipErrorStreamCaptureUnsupported, "a stream is capturing");
    streams.push_back(stream);
    launches.push_back(std::move(*launch));
  }
  if (style == LaunchStyle::kCooperative) join_grids(call, launches);
  const auto wait_unless = [&](unsigned flag) {
    for (const Stream* stream : (flags & flag) == 0 ? streams : std::vector<Stream*>{})
      hip::synchronize(call, hip::work_of(call, *stream));
  };
  wait_unless(hipCooperativeLaunchMultiDeviceNoPreSync);
  for (size_t i = 0; i < streams.size(); ++i) call.submit(*streams[i], {std::move(launches[i])});
  wait_unless(hipCooperativeLaunchMultiDeviceNoPostSync);
  return hipSuccess;
}

}  // namespace

FENCELINE_EXPORT hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* list, int count,
                                                                  unsigned flags) {
  Call call(__func__);
  if (!is_list_of_grids(call, list, count, flags)) return call.error;
  return launch_grids(call, std::span(list, count), flags, LaunchStyle::kCooperative);
}

FENCELINE_EXPORT hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* list, int count,
                                                               unsigned flags) {
  Call call(__func__);
  if (!is_list_of_grids(call, list, count, flags)) return call.error;
  return launch_grids(call, std::span(list, count), flags, LaunchStyle::kOrdinary);
}

FENCELINE_EXPORT hipError_t hipModuleLaunchCooperativeKernelMultiDevice(
    hipFunctionLaunchParams* list, unsigned count, unsigned flags) {
  Call call(__func__);
  if (!is_list_of_grids(call, list, count, flags)) return call.error;
  std::vector<hipLaunchParams> all;
  for (const hipFunctionLaunchParams& p : std::span(list, count)) {
    all.push_back({p.function,
                   {p.gridDimX, p.gridDimY, p.gridDimZ},
                   {p.blockDimX, p.blockDimY, p.blockDimZ},
                   p.kernelParams,
                   p.sharedMemBytes,
                   p.hStream});
  }
  return launch_grids(call, all, flags, LaunchStyle::kCooperative);
}
