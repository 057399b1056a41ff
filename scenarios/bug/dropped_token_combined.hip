// A dropped choice has place -1, which is the row before the first expert's.
#include "faulty_plan.h"

namespace dropped_token_combined {

using namespace faulty_collective;

__global__ void combine(CombineJob<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);
  for_each_below(job.m, workgroups, [&](int token) {
    for (int column = threadIdx.x; column < job.n; column += blockDim.x) {
      float sum = 0;
      for (int nth = 0; nth < job.moe.per_token; ++nth) {
        const float* row = row_at(job, job.expert_rows, *job.places.at(token, nth));
        sum += *job.weights.at(token, nth) * row[column];  // Fault.
      }
      *job.output.at(token, column) = sum;
    }
  });
  barrier_across_ranks(job, workgroups);
}

void body(Run& run) {
  const Routing routing = routing_for(run);
  run_faulty(run, Faulty{Combine{routing.moe, kSmallGrid}, combine}, Combining{routing});
}

const Scenario kScenario({
    .name = "bug/dropped-token-combined",
    .summary = "A combine fetches a result for a token that was dropped",
    .finding = "out-of-bounds/before-start",
    .least_ranks = 1,
    .body = body,
});

}  // namespace dropped_token_combined
