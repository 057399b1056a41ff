// Each rank has a flag for each sender. With two ranks, the left neighbour is also the right one,
// and its first signal passes for both.
#include "../payload.h"

namespace ring_of_two {

using namespace fenceline::scenario;

__global__ void exchange_halos(Heap heap, int* halos, int* received, int* flags) {
  for (int side = 0; side < 2; ++side) {
    const Rank to = heap.neighbor(side == 0 ? 1 : -1);
    store(heap, halos + side, payload(heap.rank, side), to);
    atomic_store(heap, flags + heap.rank.index(), 1, to);
  }
  for (int side = 0; side < 2; ++side) {
    const int* flag = flags + heap.neighbor(side == 0 ? -1 : 1).index();
    shmem::wait_until(heap, Thread{}, flag, shmem::Compare::kEqual, 1);  // Fault.
    received[side] = halos[side];
  }
}

void body(Run& run) {
  World& world = run.world;
  int* halos = world.zeros<int>(2);
  int* received = world.empty<int>(2);
  int* flags = world.zeros<int>(world.size());
  FENCELINE_LAUNCH(exchange_halos, 1, 1, 0, world.stream(), world.heap(), halos, received, flags);
  run.expect("received", received, 2,
             [&](size_t side) { return payload(world.heap().neighbor(side == 0 ? -1 : 1), side); });
}

const Scenario kScenario({
    .name = "rare/ring-of-two",
    .summary = "Both halos share a flag when there are exactly two ranks",
    .finding = "race/stale-flag",
    .body = body,
});

}  // namespace ring_of_two
