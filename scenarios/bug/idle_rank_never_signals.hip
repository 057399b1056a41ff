// It saves the signal to a rank that it has sent nothing, but that rank waits for one from all.
// With evenly spread tokens this never shows.
#include "faulty_plan.h"

namespace idle_rank_never_signals {

using namespace faulty_collective;

__device__ bool has_tokens_for(const DispatchJob<float>& job, Rank rank) {
  for (int choice = 0; choice < job.m * job.moe.per_token; ++choice) {
    const int place = job.places.data[choice];
    if (place >= 0 && owner_of(place / job.moe.capacity, job.moe.experts, job.heap.ranks) == rank)
      return true;
  }
  return false;
}

__global__ void send_tokens(DispatchJob<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  count_call(job);
  for_each_tile(job, workgroups, [&](int tile) { send_tile(job, tile); });
  uint64_t* flags = job.flags + workgroups.index * job.heap.ranks;
  signal_ranks(job.heap, flags + job.heap.rank.index(),
               [&](Rank rank) { return has_tokens_for(job, rank); });
  for (int rank = 0; rank < job.heap.ranks; ++rank) await_call(job, flags + rank);  // Fault.
}

void body(Run& run) {
  const Routing routing = routing_for(run);
  const size_t flags = static_cast<size_t>(kSmallGrid.comm_workgroups) * routing.ranks;
  run_faulty(run, Faulty{Dispatch{routing.moe, kSmallGrid}, send_tokens, flags},
             Dispatching{routing});
}

const Scenario kScenario({
    .name = "bug/idle-rank-never-signals",
    .summary = "A dispatch signals only the ranks that it has tokens for",
    .finding = "deadlock/unexplained",
    .least_ranks = 2,
    .body = body,
});

}  // namespace idle_rank_never_signals
