// __syncthreads publishes the data to the workgroup, and no further.
#include "ring.h"

namespace relaxed_signal {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  put(heap, b.outbox + threadIdx.x, b.inbox + threadIdx.x, next);
  __syncthreads();
  if (threadIdx.x == 0) atomic_store<Order::kRelaxed>(heap, b.flag, 1, next);  // Fault.
  receive(heap, b);
}

const Scenario kScenario({
    .name = "bug/relaxed-signal",
    .summary = "The signal is relaxed",
    .finding = "race/missing-release",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace relaxed_signal
