// The barrier guards the rows, but a peer's counts are made by its stream just as those are.
#include "faulty_plan.h"

namespace counts_read_too_early {

using namespace faulty_collective;

__global__ void all_to_all_v(AllToAllVJob<float> job) {
  __shared__ Message messages[kMaxRanks];
  const int thread = Workgroup::index();
  const Rank own = job.heap.rank;
  const Workgroups workgroups = Workgroups::whole_grid();
  int before_own = 0;  // In the input of the peer that this thread looks after.
  for (int rank = 0; rank < own.index() && thread < job.heap.ranks; ++rank)
    before_own += load(job.heap, job.send_counts.at(0, rank), Rank(thread));  // Fault.
  barrier_across_ranks(job, workgroups);
  if (thread < job.heap.ranks) {
    Message& message = messages[thread] = find_message(job, Rank(thread), own);
    message.from = max(0, min(before_own, job.m - message.rows));
    if (workgroups.index == 0) *job.receive_counts.at(0, thread) = message.rows;
  }
  __syncthreads();
  move_messages<false>(job, workgroups, messages);
  barrier_across_ranks(job, workgroups);
}

void body(Run& run) {
  const int capacity = kRows * run.world.size();
  run_faulty(
      run, Faulty{AllToAllV{kRows, kColumns, AllToAllV::Variant::kPull, kSmallGrid}, all_to_all_v},
      UnevenExchange{floats_for(run), kRows, kColumns, capacity});
}

const Scenario kScenario({
    .name = "bug/counts-read-too-early",
    .summary = "An all-to-all-v reads its peers' counts before its barrier",
    .finding = "race/missing-host-dependency",
    .least_ranks = 2,
    .body = body,
});

}  // namespace counts_read_too_early
