// The message is left with the previous rank, and the next rank is told to fetch it. A fence keeps
// the order of what goes to one rank only.
#include "ring.h"

namespace fence_for_another_peer {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  shmem::put(heap, Workgroup{}, b.outbox, b.inbox, kItems, heap.neighbor(-1));
  shmem::fence(Workgroup{});
  shmem::signal_op(heap, Workgroup{}, b.flag, 1, Signal::kSet, next);  // Fault.
  shmem::wait_until(heap, Workgroup{}, b.flag, Compare::kEqual, 1);
  shmem::get(heap, Workgroup{}, b.inbox, b.received, kItems, heap.neighbor(-2));
}

const Scenario kScenario({
    .name = "bug/fence-for-another-peer",
    .summary = "A fence is relied on for a put to another rank",
    .finding = "race/missing-quiet",
    .least_ranks = 3,
    .body = pass_message<exchange>,
});

}  // namespace fence_for_another_peer
