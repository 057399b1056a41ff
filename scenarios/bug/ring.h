// What most of the gallery shares: each rank has a message for the next. In each file of the
// gallery, a comment that begins with "Fault" marks the line that the finding must name.
#pragma once

#include "../payload.h"

namespace ring {

using namespace fenceline::scenario;
using shmem::Compare;
using shmem::Signal;

// One workgroup of two wavefronts, with a thread for each value.
constexpr int kItems = 128;

struct Buffers {
  int* outbox;
  int* inbox;
  int* received;  // Must end as a copy of the previous rank's outbox.
  uint64_t* flag;
};

inline Buffers allocate(World& world) {
  int* outbox = world.generate<int>(kItems, [&](size_t i) { return payload(world.rank(), i); });
  int* inbox = world.empty<int>(kItems);
  int* received = world.empty<int>(kItems);
  auto* flag = world.zeros<uint64_t>(1);
  return {outbox, inbox, received, flag};
}

inline void expect_message(Run& run, const Buffers& buffers, int round = 0) {
  run.expect("received", buffers.received, kItems,
             [&](size_t i) { return payload(run.world.heap().neighbor(-1), i, round); });
}

template <void (*Kernel)(Heap, Buffers)>
void pass_message(Run& run) {
  const Buffers buffers = allocate(run.world);
  FENCELINE_LAUNCH(Kernel, 1, kItems, 0, run.world.stream(), run.world.heap(), buffers);
  expect_message(run, buffers);
}

// A correct sender and a correct receiver, for the side that has no fault.
__device__ inline void send(const Heap& heap, const Buffers& b) {
  shmem::put_signal(heap, Workgroup{}, b.outbox, b.inbox, kItems, b.flag, 1, Signal::kSet,
                    heap.neighbor(1));
}

__device__ inline void receive(const Heap& heap, const Buffers& b) {
  shmem::wait_until(heap, Workgroup{}, b.flag, Compare::kEqual, 1);
  b.received[threadIdx.x] = b.inbox[threadIdx.x];
}

}  // namespace ring
