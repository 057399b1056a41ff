// The barrier guards the rows, but a peer's counts are made by its stream just as those are.
#include "faulty_plan.h"

namespace counts_read_too_early {

using namespace faulty_collective;

__global__ void all_to_all_v(AllToAllVJob<float> job) {
  __shared__ Message messages[kMaxRanks];
  const Rank own = job.heap.rank;
  const Workgroups workgroups = Workgroups::whole_grid();
  for (int peer = threadIdx.x; peer < job.heap.ranks; peer += blockDim.x) {
    Message message{0, 0, *job.send_counts.at(0, peer)};
    for (int rank = 0; rank < peer; ++rank) message.from += *job.send_counts.at(0, rank);
    for (int rank = 0; rank < own.index(); ++rank)
      message.to += load(job.heap, job.send_counts.at(0, peer), Rank(rank));  // Fault.
    messages[peer] = message;
  }
  barrier_across_ranks(job, workgroups);
  for (int peer = threadIdx.x; peer < job.heap.ranks && workgroups.index == 0; peer += blockDim.x)
    *job.receive_counts.at(0, peer) = rows_sent(job, Rank(peer), own);
  move_messages<true>(job, workgroups, messages);
  barrier_across_ranks(job, workgroups);
}

void body(Run& run) {
  const int capacity = kRows * run.world.size();
  run_faulty(run, Faulty{AllToAllV{.m = kRows, .n = kColumns, .config = kSmallGrid}, all_to_all_v},
             UnevenExchange{floats_for(run), kRows, kColumns, capacity});
}

const Scenario kScenario({
    .name = "bug/counts-read-too-early",
    .summary = "An all-to-all-v reads its peers' counts before its barrier",
    .finding = "race/x",
    .least_ranks = 2,
    .body = body,
});

}  // namespace counts_read_too_early
