// The zeroing belongs before the barrier.
#include "faulty_collective.h"

namespace output_zeroed_while_peers_add {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);
  for_each_tile(job, workgroups, [&](int tile) {
    const Tile<float> output = job.tiles.cut(job.output, tile);
    set_to_zero(output);  // Fault.
    __syncthreads();
    for (int rank = 0; rank < job.heap.ranks; ++rank) {
      atomic_add(job.heap, Workgroup{}, job.tiles.cut(job.a, tile), output, Rank(rank));
    }
  });
  barrier_across_ranks(job, workgroups);
}

const Scenario kScenario({
    .name = "bug/output-zeroed-while-peers-add",
    .summary = "A rank zeroes its output after the barrier, while peers add to it",
    .finding = "race/signal-before-data",
    .least_ranks = 2,
    .body =
        [](Run& run) { run_faulty(run, Collective::kAllReduce, all_reduce, {.iterations = 1}); },
});

}  // namespace output_zeroed_while_peers_add
