// A non-blocking put may read its source at any time until a quiet.
#include "ring.h"

namespace source_reused {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  shmem::put_signal_nbi(heap, Workgroup{}, b.outbox, b.inbox, kItems, b.flag, 1, Signal::kSet,
                        next);
  b.outbox[threadIdx.x] = 0;  // Fault.
  receive(heap, b);
}

const Scenario kScenario({
    .name = "bug/source-reused",
    .summary = "The source of a non-blocking put is overwritten at once",
    .finding = "race/missing-quiet",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace source_reused
