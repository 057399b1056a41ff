// The ring does not wrap round.
#include "ring.h"

namespace bad_rank {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next(heap.rank.index() + 1);
  put(heap, b.outbox + threadIdx.x, b.inbox + threadIdx.x, next);  // Fault.
  shmem::signal_op(heap, Workgroup{}, b.flag, 1, Signal::kSet, next);
  receive(heap, b);
}

const Scenario kScenario({
    .name = "bug/bad-rank",
    .summary = "The last rank's successor does not exist",
    .finding = "api-misuse/bad-rank",
    .least_ranks = 1,
    .body = pass_message<exchange>,
});

}  // namespace bad_rank
