// Agent scope is the default of HIP's atomics and of Iris's, and covers one GPU.
#include "ring.h"

namespace agent_scope {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  put(heap, b.outbox + threadIdx.x, b.inbox + threadIdx.x, next);
  __syncthreads();
  if (threadIdx.x == 0) {
    atomic_store<Order::kRelease, Scope::kAgent>(heap, b.flag, 1, next);  // Fault.
  }
  receive(heap, b);
}

const Scenario kScenario({
    .name = "bug/agent-scope",
    .summary = "A signal to another GPU has device scope",
    .finding = "race/scope-too-narrow",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace agent_scope
