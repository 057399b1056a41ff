// The host side for HIP-CPU.
#include <hip/hip_runtime.h>

#include <map>
#include <mutex>

#include "host.h"

namespace fenceline {
namespace {

using hip::detail::Tile;
using hip::detail::Tiled_domain;

// HIP-CPU's executor, for a grid of one workgroup that is then told its place in the real grid.
void run_workgroup(const threaded::Launch& launch, const threaded::Extent& index,
                   const std::function<void()>& item) {
  const dim3 block(launch.block[0], launch.block[1], launch.block[2]);
  const Tiled_domain whole(block, dim3(launch.grid[0], launch.grid[1], launch.grid[2]),
                           launch.lds_bytes, item);
  const auto first_item = [&] {
    const_cast<Tile&>(Tile::this_tile()) = Tile(whole, dim3(index[0], index[1], index[2]));
    item();
  };
  for_each_tile(Tiled_domain(block, dim3(1), launch.lds_bytes, item), first_item, std::tuple());
}

struct KernelCallers {
  std::mutex mutex;
  std::map<const void*, std::pair<size_t, device::detail::backend::KernelCaller>> by_kernel;
};

KernelCallers& kernel_callers() {
  static KernelCallers callers;
  return callers;
}

}  // namespace

void hip_cpu::launch(const char* name, dim3 grid, dim3 block, size_t lds_bytes, hipStream_t stream,
                     std::function<void()> kernel) {
  const threaded::Launch launch{name,
                                {grid.x, grid.y, grid.z},
                                {block.x, block.y, block.z},
                                static_cast<uint32_t>(lds_bytes),
                                std::move(kernel),
                                run_workgroup,
                                [] { Tile::this_tile().barrier(); }};
  (void)enqueue(stream, [=](hipStream_t in) { threaded::launch(launch, own(in)); });
}

hipError_t hip_cpu::launch_by_address(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                      size_t lds_bytes, hipStream_t stream) {
  const std::lock_guard lock(kernel_callers().mutex);
  const auto found = kernel_callers().by_kernel.find(kernel);
  if (found == kernel_callers().by_kernel.end()) return hipErrorInvalidValue;
  const auto* first = static_cast<const std::byte*>(arguments[0]);
  launch("a plan's kernel", grid, block, lds_bytes, stream,
         [kernel, call = found->second.second,
          argument = std::vector(first, first + found->second.first)] {
           call(kernel, argument.data());
         });
  return hipSuccess;
}

namespace device::detail::backend {

size_t heap_spread(size_t /*heap_bytes*/) { return 3; }
void note_allocation(void* start, size_t bytes) { threaded::carve(start, bytes); }
void note_free(void* start) { threaded::uncarve(start); }
void note_quiet() { threaded::quiet_on_host(); }
void note_failure(const char* cause, const char* what) { threaded::fail(cause, what); }
void note_rank(bool begins) { begins ? threaded::begin_rank() : threaded::end_rank(); }
void note_meeting(bool begins) { begins ? threaded::begin_meeting() : threaded::end_meeting(); }

void note_kernel(const void* kernel, size_t argument_bytes, KernelCaller caller) {
  const std::lock_guard lock(kernel_callers().mutex);
  kernel_callers().by_kernel[kernel] = {argument_bytes, caller};
}

}  // namespace device::detail::backend
}  // namespace fenceline
