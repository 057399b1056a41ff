// The wait is a thread's where it should be the workgroup's.
#include "ring.h"

namespace no_barrier_after_wait {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  send(heap, b);
  if (threadIdx.x == 0) shmem::wait_until(heap, Thread{}, b.flag, Compare::kEqual, 1);  // Fault.
  b.received[threadIdx.x] = b.inbox[threadIdx.x];
}

const Scenario kScenario({
    .name = "bug/no-barrier-after-wait",
    .summary = "One thread waits while the others read on",
    .finding = "race/no-barrier-after-wait",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace no_barrier_after_wait
