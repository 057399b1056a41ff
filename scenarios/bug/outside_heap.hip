// Only symmetric allocations have a counterpart on other ranks.
#include "ring.h"

namespace outside_heap {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  put(heap, b.outbox + threadIdx.x, b.inbox + threadIdx.x, next);  // Fault.
  shmem::signal_op(heap, Workgroup{}, b.flag, 1, Signal::kSet, next);
  receive(heap, b);
}

void body(Run& run) {
  Buffers buffers = allocate(run.world);
  check(hipMalloc(&buffers.inbox, kItems * sizeof(int)));
  FENCELINE_LAUNCH(exchange, 1, kItems, 0, run.world.stream(), run.world.heap(), buffers);
  expect_message(run, buffers);
}

const Scenario kScenario({
    .name = "bug/outside-heap",
    .summary = "The destination of a put comes from hipMalloc",
    .finding = "api-misuse/outside-heap",
    .least_ranks = 1,
    .body = body,
});

}  // namespace outside_heap
