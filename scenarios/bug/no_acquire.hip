// Without an acquire, the reads after the wait may come from a stale cache.
#include "ring.h"

namespace no_acquire {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  send(heap, b);
  if (threadIdx.x == 0) {
    while (atomic_load<Order::kRelaxed>(heap, b.flag, heap.rank) == 0) {  // Fault.
    }
  }
  __syncthreads();
  b.received[threadIdx.x] = b.inbox[threadIdx.x];
}

const Scenario kScenario({
    .name = "bug/no-acquire",
    .summary = "The wait is relaxed",
    .finding = "race/missing-acquire",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace no_acquire
