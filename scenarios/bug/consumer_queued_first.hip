// Every rank's producer waits in the stream for a consumer that cannot end.
#include "ring.h"

namespace consumer_queued_first {

using namespace ring;

__global__ void produce(Heap heap, Buffers b) { send(heap, b); }
__global__ void consume(Heap heap, Buffers b) { receive(heap, b); }

void body(Run& run) {
  const Buffers buffers = allocate(run.world);
  hipStream_t stream = run.world.stream();
  FENCELINE_LAUNCH(consume, 1, kItems, 0, stream, run.world.heap(), buffers);
  FENCELINE_LAUNCH(produce, 1, kItems, 0, stream, run.world.heap(), buffers);  // Fault.
  expect_message(run, buffers);
}

const Scenario kScenario({
    .name = "bug/consumer-queued-first",
    .summary = "The consumer is queued before the producer on one stream",
    .finding = "deadlock/queued-behind",
    .least_ranks = 1,
    .body = body,
});

}  // namespace consumer_queued_first
