// Nothing races, and exact inputs come out right. The bound for random ones allows one rounding.
#include "faulty_collective.h"

namespace sums_in_bf16 {

using namespace faulty_collective;

__global__ void all_reduce(Job<Bfloat16> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);
  for (int i = workgroups.index * kWorkgroupSize + threadIdx.x; i < job.m * job.n;
       i += workgroups.size * kWorkgroupSize) {
    Bfloat16 sum(0.0F);
    for (int rank = 0; rank < job.heap.ranks; ++rank)
      sum += load(job.heap, job.a.data + i, Rank(rank));
    job.output.data[i] = sum;
  }
  barrier_across_ranks(job, workgroups);
}

const Scenario kScenario({
    .name = "bug/sums-in-bf16",
    .summary = "An all-reduce rounds to bf16 after every rank",
    .finding = "program-failed/wrong-result",
    .least_ranks = 3,
    .body = [](Run& run) { run_faulty(run, Collective::kAllReduce, all_reduce); },
});

}  // namespace sums_in_bf16
