// The kernel ends when this rank has its sum, and the stream then overwrites the input.
#include "faulty_collective.h"

namespace no_exit_barrier {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);
  for_each_tile(job, workgroups, [&](int tile) {
    const Tile<const float> input = job.tiles.cut(job.a, tile);
    sum_over_ranks(job.heap, input, job.tiles.cut(job.output, tile));  // Fault.
  });
}

const Scenario kScenario({
    .name = "bug/no-exit-barrier",
    .summary = "An all-reduce ends while peers still read its input",
    .finding = "race/buffer-reused-too-early",
    .least_ranks = 2,
    .body = [](Run& run) { run_faulty(run, Collective::kAllReduce, all_reduce); },
});

}  // namespace no_exit_barrier
