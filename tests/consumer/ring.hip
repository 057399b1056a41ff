// Each rank sends a message to the next. Without FENCED, the signal may overtake it.
#include <fenceline/kernels/kernels.h>
#include <fenceline/scenario/scenario.h>

namespace {

using namespace fenceline::scenario;

const Integer kItems{"items", "Values in a message", 8, {1, 64}};

__global__ void pass_on(Heap heap, const int* outbox, int* inbox, int* flag, int* kept, int n) {
  shmem::put(heap, Workgroup{}, outbox, inbox, n, heap.neighbor(1));
#ifdef FENCED
  shmem::fence(Workgroup{});
#endif
  shmem::signal_op(heap, Workgroup{}, flag, 1, shmem::Signal::kSet, heap.neighbor(1));
  shmem::wait_until(heap, Workgroup{}, flag, shmem::Compare::kEqual, 1);
  kept[threadIdx.x] = inbox[threadIdx.x];
}

void body(Run& run) {
  World& world = run.world;
  const int n = run[kItems];
  const int* outbox = world.arange<int>(0, n);
  int* inbox = world.empty<int>(n);
  int* flag = world.zeros<int>(1);
  int* kept = world.empty<int>(n);
  pass_on<<<1, n, 0, world.stream()>>>(world.heap(), outbox, inbox, flag, kept, n);
  run.expect("kept", kept, n, [](int i) { return i; });
}

const Scenario kRing({.name = "ring", .parameters = {&kItems}, .body = body});

}  // namespace
