// The next holder may add to the sums as they were before this one.
#include "faulty_collective.h"

namespace relaxed_unlock {

using namespace faulty_collective;

__global__ void all_reduce(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  const Heap& heap = job.heap;
  const Tile<float> sums = job.scratch_matrix<float>();
  for_each_tile(job, workgroups, [&](int tile) {
    const Tile<float> shared = translate(heap, job.tiles.cut(sums, tile), Rank(0));
    while (threadIdx.x == 0 && atomic_cas(heap, job.flags + tile, 0, 1, Rank(0)) != 0) {
    }
    __syncthreads();
    for_each_strip(shared, [&](PartialSums& strip) {
      strip.add(shared);
      strip.add(job.tiles.cut(job.a, tile));
      strip.store(shared);
    });
    __syncthreads();
    if (threadIdx.x == 0) {
      atomic_store<Order::kRelaxed>(heap, job.flags + tile, 0, Rank(0));  // Fault.
    }
  });
  barrier_across_ranks(job, workgroups);
  for_each_tile(job, workgroups, [&](int tile) {
    get(heap, Workgroup{}, job.tiles.cut(sums, tile), job.tiles.cut(job.output, tile), Rank(0));
  });
}

const Scenario kScenario({
    .name = "bug/relaxed-unlock",
    .summary = "A spinlock is given back with a relaxed store",
    .finding = "race/missing-release",
    .least_ranks = 2,
    .body =
        [](Run& run) { run_faulty(run, Collective::kAllReduce, all_reduce, {.iterations = 1}); },
});

}  // namespace relaxed_unlock
