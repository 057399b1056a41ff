// Rank 1 means to fetch rank 0's message, but sends its own, and then reads an empty inbox.
#include "ring.h"

namespace ranks_swapped {

using namespace ring;

__global__ void fetch(Heap heap, Buffers b) {
  copy(heap, b.outbox + threadIdx.x, b.inbox + threadIdx.x, heap.rank, heap.neighbor(-1));
  b.received[threadIdx.x] = b.inbox[threadIdx.x];  // Fault.
}

void body(Run& run) {
  const Buffers buffers = allocate(run.world);
  if (run.world.rank() != Rank(1)) return;
  FENCELINE_LAUNCH(fetch, 1, kItems, 0, run.world.stream(), run.world.heap(), buffers);
  expect_message(run, buffers);
}

const Scenario kScenario({
    .name = "bug/ranks-swapped",
    .summary = "A copy has its source and destination ranks swapped",
    .finding = "uninitialized/never-written",
    .least_ranks = 2,
    .body = body,
});

}  // namespace ranks_swapped
