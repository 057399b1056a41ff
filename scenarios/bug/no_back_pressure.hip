// Nothing tells the sender that the first message has been read.
#include "ring.h"

namespace no_back_pressure {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  for (int round = 0; round < 2; ++round) {
    store(heap, b.inbox + threadIdx.x, payload(heap.rank, threadIdx.x, round), next);  // Fault.
    shmem::signal_op(heap, Workgroup{}, b.flag, round + 1, Signal::kSet, next);
    shmem::wait_until(heap, Workgroup{}, b.flag, Compare::kGreater, round);
    if (round == 0) b.received[threadIdx.x] = b.inbox[threadIdx.x];
  }
}

const Scenario kScenario({
    .name = "bug/no-back-pressure",
    .summary = "A second message overwrites one that may still be read",
    .finding = "race/buffer-reused-too-early",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace no_back_pressure
