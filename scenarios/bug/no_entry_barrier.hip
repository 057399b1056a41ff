// A rank's own stream orders its own input, and nobody else's.
#include "faulty_collective.h"

namespace no_entry_barrier {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  for_each_tile(job, workgroups, [&](int tile) {
    const Tile<const float> input = job.tiles.cut(job.a, tile);
    sum_over_ranks(job.heap, input, job.tiles.cut(job.output, tile));  // Fault.
  });
  barrier_across_ranks(job, workgroups);
}

const Scenario kScenario({
    .name = "bug/no-entry-barrier",
    .summary = "An all-reduce reads inputs that peers may not have written yet",
    .finding = "race/missing-host-dependency",
    .least_ranks = 2,
    .body =
        [](Run& run) { run_faulty(run, Collective::kAllReduce, all_reduce, {.iterations = 1}); },
});

}  // namespace no_entry_barrier
