// The memset comes before this rank's kernel, but not before the previous rank's.
#include "ring.h"

namespace flags_zeroed_without_barrier {

using namespace ring;

__global__ void exchange(Heap heap, Buffers b) {
  send(heap, b);
  receive(heap, b);
}

void body(Run& run) {
  const Buffers buffers = allocate(run.world);
  check(hipMemsetAsync(buffers.flag, 0, sizeof(uint64_t), run.world.stream()));  // Fault.
  FENCELINE_LAUNCH(exchange, 1, kItems, 0, run.world.stream(), run.world.heap(), buffers);
  expect_message(run, buffers);
}

const Scenario kScenario({
    .name = "bug/flags-zeroed-without-barrier",
    .summary = "A rank zeroes its flag while its peer may already signal",
    .finding = "race/missing-host-dependency",
    .least_ranks = 2,
    .body = body,
});

}  // namespace flags_zeroed_without_barrier
