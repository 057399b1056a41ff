// The spread over XCDs is one to one only if their number divides the grid.
#include "faulty_collective.h"

namespace xcd_mapping_collides {

using namespace faulty_collective;

constexpr int kXcds = 4;

__global__ void all_reduce(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  const int tile = workgroups.index % kXcds * (workgroups.size / kXcds) + workgroups.index / kXcds;
  barrier_across_ranks(job, workgroups);
  const Tile<float> output = job.tiles.cut(job.output, tile);
  sum_over_ranks(job.heap, job.tiles.cut(job.a, tile), output);  // Fault.
  barrier_across_ranks(job, workgroups);
}

const Scenario kScenario({
    .name = "bug/xcd-mapping-collides",
    .summary = "Two workgroups compute the same tile",
    .finding = "race/no-synchronization",
    .least_ranks = 1,
    .body =
        [](Run& run) { run_faulty(run, Collective::kAllReduce, all_reduce, {.workgroups = 6}); },
});

}  // namespace xcd_mapping_collides
