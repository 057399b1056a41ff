// Each slice needs two barriers: one after it is written, and one after it is read.
#include "faulty_collective.h"

namespace slices_overwritten {

using namespace faulty_collective;

__global__ void gemm(Job<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  const Slices slices(job);
  const Share own = share_of(job.n, job.heap.rank, job.heap.ranks);
  barrier_across_ranks(job, workgroups);
  for_each_tile(job, workgroups, [&](int tile) {
    const auto [top, left] = job.tiles.corner(tile);
    const int row = threadIdx.x / 2 % 2 * kPatch;
    const int column = threadIdx.x % 2 * kPatch;
    float sums[kPatch][kPatch] = {};
    for (int k = 0; k < kDepth; k += job.tile_k) {
      const Tile<const float> a = job.a.part(top, k, job.tiles.height(), job.tile_k);
      slices.fill(a, job.b.part(k, left, job.tile_k, job.tiles.width()));  // Fault.
      __syncthreads();
      slices.accumulate(row, column, job.tile_k, sums);
    }
    const Tile<float> patch = job.output.part(0, own.first, job.m, own.count)
                                  .part(top + row, left + column, kPatch, kPatch);
    const Tile<float> done =
        Tile<float>(&sums[0][0], kPatch, kPatch).part(0, 0, patch.rows, patch.columns);
    for (int rank = 0; rank < job.heap.ranks && threadIdx.x < 4; ++rank)
      put(job.heap, Thread{}, done, patch, Rank(rank));
  });
  barrier_across_ranks(job, workgroups);
}

const Scenario kScenario({
    .name = "bug/slices-overwritten",
    .summary = "A GEMM refills its LDS while other threads still read it",
    .finding = "race/missing-barrier",
    .least_ranks = 1,
    .body =
        [](Run& run) {
          run_faulty(run, Collective::kGemmAllScatter, gemm, {.lds_bytes = 256, .iterations = 1});
        },
});

}  // namespace slices_overwritten
