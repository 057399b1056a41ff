// It is right when it is called directly. A graph repeats the count that it has captured.
#include "faulty_collective.h"

namespace calls_counted_on_host {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job, uint64_t call) {
  const Workgroups workgroups = Workgroups::whole_grid();
  for_each_tile(job, workgroups, [&](int tile) {
    const Tile<float> staged = job.tiles.cut(job.scratch_matrix<float>(), tile);
    convert(job.tiles.cut(job.a, tile), staged);
    signal_all(job.heap, job.flags + tile);
    await(job.heap, job.flags + tile, call * job.heap.ranks);  // Fault.
    sum_over_ranks(job.heap, staged, job.tiles.cut(job.output, tile));
  });
  barrier_across_ranks(job, workgroups);
}

void body(Run& run) {
  run_faulty(run, Collective::kAllReduce, all_reduce, {.launching = Launching::kGraph});
}

const Scenario kScenario({
    .name = "bug/calls-counted-on-host",
    .summary = "Each replay of a graph waits for the first call's count",
    .finding = "race/stale-flag",
    .least_ranks = 2,
    .body = body,
});

}  // namespace calls_counted_on_host
