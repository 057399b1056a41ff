// The spread over XCDs is one to one only if their number divides the grid.
#include "faulty_collective.h"

namespace xcd_mapping_collides {

using namespace faulty_collective;

constexpr int kXcds = 4;

__global__ void all_reduce(Job<float> job) {
  const Crew crew = Crew::whole_grid();
  const int tile = crew.index % kXcds * (crew.size / kXcds) + crew.index / kXcds;
  meet(job, crew);
  const Tile<float> output = job.tiles.cut(job.output, tile);
  sum_over_ranks(job.heap, job.tiles.cut(job.a, tile), output);  // Fault.
  meet(job, crew);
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
