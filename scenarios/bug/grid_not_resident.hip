// The grid has one workgroup more than the GPU has room for, and that one does the work.
#include "faulty_collective.h"

namespace grid_not_resident {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  count_call(job);
  if (workgroups.index < workgroups.size - 1) return await_call(job, job.flags);  // Fault.
  barrier_across_ranks(job, workgroups);
  sum_over_ranks(job.heap, job.a, job.output);
  barrier_across_ranks(job, workgroups);
  signal_rank(job.heap, job.flags, job.heap.rank);
}

void body(Run& run) {
  int units = 0;
  int lds = 0;
  int per_unit = 0;
  check(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  check(hipDeviceGetAttribute(&lds, hipDeviceAttributeMaxSharedMemoryPerBlock, 0));
  check(hipOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, all_reduce, kWorkgroupSize, lds));
  run_faulty(run, Collective::kAllReduce, all_reduce,
             {.workgroups = units * per_unit + 1, .lds_bytes = static_cast<size_t>(lds)});
}

const Scenario kScenario({
    .name = "bug/grid-not-resident",
    .summary = "Waiting workgroups fill the GPU before the one that signals",
    .finding = "deadlock/not-resident",
    .least_ranks = 1,
    .body = body,
});

}  // namespace grid_not_resident
