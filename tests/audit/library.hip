// Leans on those of the device library's promises that no other scenario needs.
#include <fenceline/scenario/scenario.h>

using namespace fenceline::scenario;

namespace {

constexpr int kThreads = Wavefront::kLanes + 1;

struct Words {
  int message;
  int inbox;
  int flag;
  int first;
  int second;
  int raised;
  int saw_other;
  int result;
};

// A fence lets a relaxed atomic publish a put.
__global__ void relaxed_flag(Heap heap, Words* words) {
  words->message = 7;
  shmem::put(heap, Thread{}, &words->message, &words->inbox, 1, heap.neighbor(1));
  shmem::fence(Thread{});
  atomic_store<Order::kRelaxed>(heap, &words->flag, 1, heap.neighbor(1));
  shmem::wait_until(heap, Thread{}, &words->flag, shmem::Compare::kEqual, 1);
  words->result += words->inbox;
}

// Any member's later fence covers the team's signal.
__global__ void two_flags(Heap heap, Words* words) {
  shmem::signal_op(heap, Workgroup{}, &words->first, 1, shmem::Signal::kSet, heap.neighbor(1));
  if (threadIdx.x != kThreads - 1) return;
  shmem::fence(Thread{});
  atomic_store<Order::kRelaxed>(heap, &words->second, 1, heap.neighbor(1));
  shmem::wait_until(heap, Thread{}, &words->second, shmem::Compare::kEqual, 1);
  words->result += atomic_load<Order::kRelaxed>(heap, &words->first, heap.rank);
}

// After a quiet, a signal is there for all to see, so both ranks cannot miss the other's.
__global__ void raise_and_look(Heap heap, Words* words) {
  shmem::signal_op(heap, Thread{}, &words->raised, 1, shmem::Signal::kSet, heap.rank);
  shmem::quiet(Thread{});
  const int seen = atomic_load<Order::kRelaxed>(heap, &words->raised, heap.neighbor(1));
  for (const int step : {0, 1})
    atomic_or<Order::kRelaxed>(heap, &words->saw_other, seen, heap.neighbor(step));
}

void body(Run& run) {
  World& world = run.world;
  Words* words = world.zeros<Words>(1);
  raise_and_look<<<1, 1, 0, world.stream()>>>(world.heap(), words);
  relaxed_flag<<<1, 1, 0, world.stream()>>>(world.heap(), words);
  two_flags<<<1, kThreads, 0, world.stream()>>>(world.heap(), words);
  world.barrier();
  run.expect("result", &words->result, 1, [](size_t) { return 8; });
  run.expect("saw_other", &words->saw_other, 1, [](size_t) { return 1; });
}

const Scenario kScenario({.name = "promises", .least_ranks = 2, .body = body});

}  // namespace
