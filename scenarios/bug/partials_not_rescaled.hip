// Each partial result is relative to its own largest score, so they cannot just be added. One rank
// with one split gets it right.
#include "faulty_plan.h"

namespace partials_not_rescaled {

using namespace faulty_collective;

__global__ void flash_decode(FlashDecodeJob<float> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  send_partial_results(job, workgroups);
  for_each_below(job.m * job.attention.heads, workgroups, [&](int index) {
    await_call(job, job.flags + index);
    for_each_element(job, [&](int i) {
      float value = 0;
      float sum = 0;
      for (int part = 0; part < job.heap.ranks; ++part) {
        value += Partial(job, index, part).values[i];
        sum += *Partial(job, index, part).sum;
      }
      Query(job, index).output()[i] = sum == 0 ? 0 : value / sum;
    });
  });
}

void body(Run& run) {
  constexpr Attention kAttention{.sequences = 2,
                                 .heads = 2,
                                 .kv_heads = 1,
                                 .head_size = kColumns,
                                 .pages = 4,
                                 .page_size = 4,
                                 .pages_per_sequence = 2};
  run_faulty(run, Faulty{FlashDecode{kAttention, kSmallGrid}, flash_decode},
             Decoding{floats_for(run), kAttention});
}

const Scenario kScenario({
    .name = "bug/partials-not-rescaled",
    .summary = "A flash decode adds the ranks' partial results as they are",
    .finding = "program-failed/wrong-result",
    .least_ranks = 2,
    .body = body,
});

}  // namespace partials_not_rescaled
