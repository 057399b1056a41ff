// There are eight flags, which is plenty until a ninth workgroup shares the first one's.
#include "../payload.h"

namespace flags_alias {

using namespace fenceline::scenario;

constexpr int kFlags = 8;
constexpr int kThreads = 64;

const Integer kWorkgroups{"workgroups", "Workgroups, each with a message", 4, {1, 64}};

__global__ void exchange(Heap heap, int* inbox, int* received, int* flags) {
  const Rank next = heap.neighbor(1);
  const size_t i = blockIdx.x * kThreads + threadIdx.x;
  int* flag = &flags[blockIdx.x % kFlags];
  store(heap, inbox + i, payload(heap.rank, i), next);
  shmem::signal_op(heap, Workgroup{}, flag, 1, shmem::Signal::kAdd, next);
  shmem::wait_until(heap, Workgroup{}, flag, shmem::Compare::kGreater, 0);  // Fault.
  received[i] = inbox[i];
}

void body(Run& run) {
  World& world = run.world;
  const size_t count = size_t{kThreads} * run[kWorkgroups];
  int* inbox = world.zeros<int>(count);
  int* received = world.empty<int>(count);
  int* flags = world.zeros<int>(kFlags);
  FENCELINE_LAUNCH(exchange, run[kWorkgroups], kThreads, 0, world.stream(), world.heap(), inbox,
                   received, flags);
  run.expect("received", received, count,
             [&](size_t i) { return payload(world.heap().neighbor(-1), i); });
}

const Scenario kScenario({
    .name = "rare/flags-alias",
    .summary = "Workgroups share a flag once there are more than eight",
    .finding = "race/too-few-arrivals",
    .least_ranks = 2,
    .parameters = {&kWorkgroups},
    .body = body,
});

}  // namespace flags_alias
