// Cooperative groups and cooperative launches.
#include "cases.h"
// It needs the rest of HIP first.
#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

template <class Body>
hipError_t launch_together(unsigned blocks, unsigned threads, Body body,
                           hipStream_t stream = nullptr) {
  void* arguments[] = {&body};
  return hipLaunchCooperativeKernel(reinterpret_cast<void*>(kernel<Body>), blocks, threads,
                                    arguments, 0, stream);
}

template <bool SyncsTwice>
void rotate_through_the_grid() {
  int* slots = zeros(4 * 96);
  (void)launch_together(4, 96, [=] __device__ {
    const cg::grid_group grid = cg::this_grid();
    assert(grid.is_valid());
    for (int round = 1; round <= 3; ++round) {
      slots[grid.thread_rank()] = round;  // <- one_grid_sync_a_round
      grid.sync();
      assert(slots[(grid.thread_rank() + 96) % grid.size()] == round);  // <- one_grid_sync_a_round
      if (SyncsTwice) grid.sync();
    }
  });
}

CASE(grid_sync, "clean") { rotate_through_the_grid<true>(); }
CASE(one_grid_sync_a_round, "race") { rotate_through_the_grid<false>(); }

CASE(workgroup_skips_grid_sync, "deadlock") {
  (void)launch_together(2, 64, [] __device__ {
    if (blockIdx.x == 0) cg::this_grid().sync();  // <- workgroup_skips_grid_sync
  });
}

CASE(grid_sync_in_ordinary_launch, "api-misuse/not-cooperative") {
  launch(0, 2, 64, [] __device__ {
    assert(!cg::this_grid().is_valid());
    cg::this_grid().sync();  // <- grid_sync_in_ordinary_launch
  });
}

CASE(too_large_a_grid, "clean --compute-units 2") {
  const auto body = [] __device__ { cg::this_grid().sync(); };
  assert(launch_together(5, 1024, body) == hipErrorCooperativeLaunchTooLarge);
  assert(std::string(hipGetErrorName(hipGetLastError())) == "hipErrorCooperativeLaunchTooLarge");
}

CASE(two_full_grids_take_turns, "clean --compute-units 2") {
  for (int i = 0; i < 2; ++i)
    (void)launch_together(3, 1024, [] __device__ { cg::this_grid().sync(); }, new_stream());
}

CASE(grid_sync_stays_on_its_gpu, "race") {
  int* data = zeros();
  int* flag = zeros();
  (void)launch_together(2, 1, [=] __device__ {
    if (blockIdx.x == 1) *data = 1;  // <- grid_sync_stays_on_its_gpu
    cg::this_grid().sync();
    if (blockIdx.x == 0) post<kRelaxed>(flag);
  });
  launch(1, 1, 1, [=] __device__ {
    await(flag);
    assert(*data == 1);
  });
}

__global__ void across_gpus(int* slots) {
  cg::multi_grid_group all = cg::this_multi_grid();
  assert(all.is_valid() && all.num_grids() == 2 && all.size() == 128 &&
         all.thread_rank() / 64 == all.grid_rank());
  slots[all.thread_rank()] = 1;
  all.sync();
  assert(slots[127 - all.thread_rank()] == 1);
}

CASE(multi_grid_sync, "clean") {
  int* slots = zeros(128);
  void* arguments[] = {&slots};
  hipLaunchParams launches[2];
  for (int gpu = 0; gpu < 2; ++gpu) {
    (void)hipSetDevice(gpu);
    launches[gpu] = {reinterpret_cast<void*>(across_gpus), 2, 32, arguments, 0, new_stream()};
  }
  assert(hipLaunchCooperativeKernelMultiDevice(launches, 2, 0) == hipSuccess);
}

CASE(tiles, "clean") {
  launch(0, 1, 128, [] __device__ {
    __shared__ int slots[128];
    const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    slots[threadIdx.x] = static_cast<int>(tile.thread_rank());
    tile.sync();
    assert(slots[threadIdx.x ^ 15] == tile.shfl_xor(static_cast<int>(tile.thread_rank()), 15));
    if (threadIdx.x % 4 == 0) assert(cg::coalesced_threads().size() == 16);
  });
}
