// A fence orders puts. Only a quiet completes a get.
#include "ring.h"

namespace missing_quiet {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  shmem::get_nbi(heap, Workgroup{}, b.outbox, b.inbox, kItems, heap.neighbor(-1));
  shmem::fence(Workgroup{});
  b.received[threadIdx.x] = b.inbox[threadIdx.x];  // Fault.
}

const Scenario kScenario({
    .name = "bug/missing-quiet",
    .summary = "The data of a non-blocking get is read after a fence",
    .finding = "race/missing-quiet",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace missing_quiet
