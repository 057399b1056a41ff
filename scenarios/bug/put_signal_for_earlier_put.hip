// The message goes in two halves, and the signal implies only the second.
#include "ring.h"

namespace put_signal_for_earlier_put {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  const Rank next = heap.neighbor(1);
  constexpr int kHalf = kItems / 2;
  shmem::put(heap, Workgroup{}, b.outbox, b.inbox, kHalf, next);  // Fault.
  shmem::put_signal(heap, Workgroup{}, b.outbox + kHalf, b.inbox + kHalf, kHalf, b.flag, 1,
                    Signal::kSet, next);
  receive(heap, b);
}

const Scenario kScenario({
    .name = "bug/put-signal-for-earlier-put",
    .summary = "A put_signal is relied on for the put before it",
    .finding = "race/missing-fence",
    .least_ranks = 2,
    .body = pass_message<exchange>,
});

}  // namespace put_signal_for_earlier_put
