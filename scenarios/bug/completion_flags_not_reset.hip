// The counters keep growing, but each call waits for the count of the first.
#include "faulty_collective.h"

namespace completion_flags_not_reset {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  for_each_tile(job, workgroups, [&](int tile) {
    const Tile<float> staged = job.tiles.cut(job.scratch_matrix<float>(), tile);
    convert(job.tiles.cut(job.a, tile), staged);
    signal_all(job.heap, job.flags + tile);
    await(job.heap, job.flags + tile, job.heap.ranks);  // Fault.
    sum_over_ranks(job.heap, staged, job.tiles.cut(job.output, tile));
  });
  barrier_across_ranks(job, workgroups);
}

const Scenario kScenario({
    .name = "bug/completion-flags-not-reset",
    .summary = "A second call finds every tile already complete",
    .finding = "race/stale-flag",
    .least_ranks = 2,
    .body = [](Run& run) { run_faulty(run, Collective::kAllReduce, all_reduce); },
});

}  // namespace completion_flags_not_reset
