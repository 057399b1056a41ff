// The host barrier keeps the rounds apart, but each round waits for the same value.
#include "ring.h"

namespace flag_not_reset {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b, int round) {
  const Rank next = heap.neighbor(1);
  store(heap, b.inbox + threadIdx.x, payload(heap.rank, threadIdx.x, round), next);
  shmem::signal_op(heap, Workgroup{}, b.flag, 1, Signal::kSet, next);
  shmem::wait_until(heap, Workgroup{}, b.flag, Compare::kEqual, 1);  // Fault.
  b.received[threadIdx.x] = b.inbox[threadIdx.x];
}

void body(Run& run) {
  const Buffers buffers = allocate(run.world);
  for (int round = 0; round < 2; ++round) {
    FENCELINE_LAUNCH(exchange, 1, kItems, 0, run.world.stream(), run.world.heap(), buffers, round);
    run.world.barrier();
  }
  expect_message(run, buffers, 1);
}

const Scenario kScenario({
    .name = "bug/flag-not-reset",
    .summary = "A second round finds the flag still set",
    .finding = "race/stale-flag",
    .least_ranks = 2,
    .body = body,
});

}  // namespace flag_not_reset
