// Puts and signals may arrive in any order.
#include "ring.h"

namespace missing_fence {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  shmem::put(heap, Workgroup{}, b.outbox, b.inbox, kItems, next);
  shmem::signal_op(heap, Workgroup{}, b.flag, 1, Signal::kSet, next);  // Fault.
  receive(heap, b);
}

const Scenario kScenario({
    .name = "bug/missing-fence",
    .summary = "A signal follows a put with no fence between them",
    .finding = "race/missing-fence",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace missing_fence
