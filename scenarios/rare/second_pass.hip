// A message is reversed through LDS in passes. One pass needs one barrier, but a second overwrites
// what the first may still be reading.
#include "../payload.h"

namespace second_pass {

using namespace fenceline::scenario;

constexpr int kPass = 128;

const Integer kItems{"items", "Values in a message", 100, {1, 4096}};

__global__ void fetch_reversed(Heap heap, const int* outbox, int* received, int items) {
  __shared__ int staged[kPass];
  const int i = threadIdx.x;
  for (int done = 0; done < items; done += kPass) {
    const int count = min(kPass, items - done);
    if (i < count) staged[i] = load(heap, outbox + done + i, heap.neighbor(-1));  // Fault.
    __syncthreads();
    if (i < count) received[items - done - count + i] = staged[count - 1 - i];
  }
}

void body(Run& run) {
  World& world = run.world;
  const int items = run[kItems];
  int* outbox = world.generate<int>(items, [&](size_t i) { return payload(world.rank(), i); });
  int* received = world.empty<int>(items);
  FENCELINE_LAUNCH(fetch_reversed, 1, kPass, 0, world.stream(), world.heap(), outbox, received,
                   items);
  run.expect("received", received, items,
             [&](size_t i) { return payload(world.heap().neighbor(-1), items - 1 - i); });
}

const Scenario kScenario({
    .name = "rare/second-pass",
    .summary = "LDS is reused without a barrier once a message needs a second pass",
    .finding = "race/missing-barrier",
    .parameters = {&kItems},
    .body = body,
});

}  // namespace second_pass
