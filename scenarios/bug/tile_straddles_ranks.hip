// The owner of a tile's first row need not own its last.
#include "faulty_collective.h"

namespace tile_straddles_ranks {

using namespace faulty_collective;

__global__ void reduce_scatter(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  const Heap& heap = job.heap;
  if (workgroups.index == 0) set_to_zero(job.output);
  barrier_across_ranks(job, workgroups);
  for_each_tile(job, workgroups, [&](int tile) {
    const auto [top, left] = job.tiles.corner(tile);
    const Rank owner = owner_of(top, job.m, heap.ranks);
    const Tile<const float> part = job.tiles.cut(job.a, tile);
    float* start = job.output.at(top - share_of(job.m, owner, heap.ranks).first, left);
    const Tile<float> target(start, part.rows, part.columns, job.output.stride);
    atomic_add(heap, Workgroup{}, part, target, owner);  // Fault.
  });
  barrier_across_ranks(job, workgroups);
}

const Scenario kScenario({
    .name = "bug/tile-straddles-ranks",
    .summary = "A tile that spans two ranks' rows goes whole to the first",
    .finding = "out-of-bounds/past-end",
    .least_ranks = 2,
    .body =
        [](Run& run) {
          run_faulty(run, Collective::kReduceScatter, reduce_scatter, {.workgroups = 1});
        },
});

}  // namespace tile_straddles_ranks
