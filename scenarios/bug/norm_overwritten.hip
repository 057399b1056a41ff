// The sum of a row's squares passes through LDS, and the next row's takes its place while slower
// threads still read it. It needs a workgroup with more than one row.
#include "faulty_plan.h"

namespace norm_overwritten {

using namespace faulty_collective;

__global__ void rms_norm(RmsNormJob<float> job) {
  __shared__ float squares[kMaxThreads];
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);
  for_each_below(job.m, workgroups, [&](int row) {
    const float own = add_to_residual(row_of(job.residual, row), [&](PartialSums& strip) {
      strip.add_every_ranks(job.heap, row_of(job.input, row));
    });
    squares[threadIdx.x] = own;  // Fault.
    __syncthreads();
    float all = 0;
    for (int thread = 0; thread < Workgroup::size(); ++thread) all += squares[thread];
    normalize(job, row, all);
  });
  barrier_across_ranks(job, workgroups);
}

void body(Run& run) {
  // Two wavefronts, each with a part of every row.
  constexpr AllReduceRmsNorm kNorm{
      .m = 4, .n = 600, .config = {.comm_workgroups = 2, .threads = 128}};
  run_faulty(run, Faulty{kNorm, rms_norm}, Normalizing{floats_for(run), kNorm.m, kNorm.n});
}

const Scenario kScenario({
    .name = "bug/norm-overwritten",
    .summary = "A fused RMS norm reuses its LDS for the next row with no barrier",
    .finding = "race/missing-barrier",
    .least_ranks = 1,
    .body = body,
});

}  // namespace norm_overwritten
