// Thread 0's release covers its own value only.
#include "ring.h"

namespace no_barrier_before_signal {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  put(heap, b.outbox + threadIdx.x, b.inbox + threadIdx.x, next);
  if (threadIdx.x == 0) atomic_store(heap, b.flag, 1, next);  // Fault.
  receive(heap, b);
}

const Scenario kScenario({
    .name = "bug/no-barrier-before-signal",
    .summary = "One thread signals while the others still write",
    .finding = "race/no-barrier-before-signal",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace no_barrier_before_signal
