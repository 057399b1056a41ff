// The wait is for the other ranks, but the counter includes this rank's own arrival.
#include "faulty_collective.h"

namespace wrong_arrival_count {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  for_each_tile(job, workgroups, [&](int tile) {
    const Tile<float> staged = job.tiles.cut(job.scratch_matrix<float>(), tile);
    convert(job.tiles.cut(job.a, tile), staged);
    signal_all(job.heap, job.flags + tile);
    await(job.heap, job.flags + tile, job.heap.ranks - 1);  // Fault.
    sum_over_ranks(job.heap, staged, job.tiles.cut(job.output, tile));
  });
  barrier_across_ranks(job, workgroups);
}

const Scenario kScenario({
    .name = "bug/wrong-arrival-count",
    .summary = "A tile's sum waits for one arrival too few",
    .finding = "race/too-few-arrivals",
    .least_ranks = 2,
    .body =
        [](Run& run) { run_faulty(run, Collective::kAllReduce, all_reduce, {.iterations = 1}); },
});

}  // namespace wrong_arrival_count
