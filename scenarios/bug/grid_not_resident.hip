// Each workgroup takes all of a compute unit's LDS, and the last one does the work. An MI300X has
// 304 compute units.
#include "faulty_collective.h"

namespace grid_not_resident {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const Crew crew = Crew::whole_grid();
  if (crew.index < crew.size - 1) return await(job.heap, job.flags, job.call);  // Fault.
  meet(job, crew);
  sum_over_ranks(job.heap, job.a, job.output);
  meet(job, crew);
  announce_to(job.heap, job.flags, job.heap.rank);
}

const Scenario kScenario({
    .name = "bug/grid-not-resident",
    .summary = "Waiting workgroups fill the GPU before the one that signals",
    .finding = "deadlock/not-resident",
    .least_ranks = 1,
    .body =
        [](Run& run) {
          run_faulty(run, Collective::kAllReduce, all_reduce,
                     {.workgroups = 305, .lds_bytes = 64 << 10});
        },
});

}  // namespace grid_not_resident
