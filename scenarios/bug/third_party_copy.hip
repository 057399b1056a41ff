// Each rank tries to pass on its neighbour's message for it.
#include "ring.h"

namespace third_party_copy {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank from = heap.neighbor(1);
  const Rank to = heap.neighbor(2);
  copy(heap, b.outbox + threadIdx.x, b.inbox + threadIdx.x, from, to);  // Fault.
  shmem::signal_op(heap, Workgroup{}, b.flag, 1, Signal::kSet, to);
  receive(heap, b);
}

const Scenario kScenario({
    .name = "bug/third-party-copy",
    .summary = "A rank copies between two other ranks",
    .finding = "api-misuse/third-party-copy",
    .least_ranks = 3,
    .body = pass_message<exchange>,
});

}  // namespace third_party_copy
