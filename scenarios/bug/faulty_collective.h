// What the gallery's collectives share. Each is a small kernel with one fault, and is called
// and judged just as the library's are.
#pragma once

#include <fenceline/kernels/gpu/multiply.h>
#include <fenceline/kernels/gpu/sums.h>

#include "../collectives/collective.h"

namespace faulty_collective {

using namespace fenceline::scenario;
using namespace fenceline::kernels;
using namespace fenceline::kernels::detail;

constexpr int kRows = 20;
constexpr int kColumns = 12;
constexpr int kDepth = 64;
constexpr int kWorkgroupSize = 64;
constexpr Config kConfig{.tile_m = 8, .tile_n = 8, .tile_k = 4};

struct Shape {
  int workgroups = 2;
  size_t lds_bytes = 0;
  int iterations = 2;
  Launching launching = Launching::kDirect;
};

// A kernel that has a second parameter gets the host's count of its launches there.
template <class T, class... Count>
void run_faulty(Run& run, Collective collective, void (*kernel)(Job<T>, Count...),
                Shape shape = {}) {
  World& world = run.world;
  const Dtype dtype = std::is_same_v<T, float> ? Dtype::kFp32 : Dtype::kBf16;
  const Problem problem{
      {dtype, Data::kAlternating, world.size()}, collective, kRows, kColumns, kDepth};

  Job<T> job;
  job.m = kRows;
  job.n = kColumns;
  job.tiles = {kRows, kColumns, kConfig};
  job.tile_k = kConfig.tile_k;
  job.heap = world.heap();
  job.barriers = world.zeros<uint64_t>(2 * static_cast<size_t>(shape.workgroups));
  job.due = world.zeros<uint64_t>(shape.workgroups);
  job.flags = world.zeros<uint64_t>(job.tiles.count());
  job.scratch = world.zeros<float>(size_t{kRows} * kColumns);
  job.scratch_rows = kRows;
  job.scratch_stride = job.scratch_columns = kColumns;

  Exercise exercise(run, {.iterations = shape.iterations, .launching = shape.launching},
                    contents_of(problem, world.rank().index()));
  static_cast<Operands<T>&>(job) = operands_of<T>(problem, exercise);
  uint64_t launches = 0;
  exercise.run([&](hipStream_t stream) {
    ++launches;
    FENCELINE_LAUNCH(kernel, shape.workgroups, kWorkgroupSize, shape.lds_bytes, stream, job,
                     Count{launches}...);
  });
}

template <class T>
__device__ void set_to_zero(const Tile<T>& tile) {
  for_each_strip(tile, [&](const PartialSums& zeros) { zeros.store(tile); });
}

}  // namespace faulty_collective
