// The kernels of a generated program's own steps. Each touches the memory on both sides of every
// link itself, so that no other step can make up for a link that is left out.
#pragma once

#include <fenceline/scenario/scenario.h>

#include "program.h"

namespace fenceline::scenario::generated {

struct Pattern {
  Action action;
  Link omitted;
  const float* source;
  float* destination;
  float* mailbox;  // All steps of a stream share it.
  int count;
  uint64_t* ready;
  uint64_t* done;
  shmem::Barrier barrier;  // Of the stream, too.
};

// Sets each element of `to` from the same of `from`.
template <class Change>
__device__ void map(const Pattern& p, const float* from, float* to, Change change) {
  for (int i = Workgroup::index(); i < p.count; i += Workgroup::size()) to[i] = change(from[i]);
}

__device__ inline float same(float value) { return value; }
__device__ inline float plus_one(float value) { return value + 1; }
__device__ inline float zero(float /*value*/) { return 0; }

// Each pairs with the one signal that its flag gets.
__device__ inline void await(const Heap& heap, const Pattern& p, Link link) {
  if (p.omitted == link) return;
  shmem::wait_until(heap, Workgroup{}, link == Link::kReady ? p.ready : p.done,
                    shmem::Compare::kEqual, 1);
}

__device__ inline void signal(const Heap& heap, uint64_t* flag, Rank to) {
  shmem::signal_op(heap, Workgroup{}, flag, 1, shmem::Signal::kSet, to);
}

static __global__ void local(Pattern p) { map(p, p.source, p.destination, plus_one); }

static __global__ void push(Heap heap, Pattern p) {
  const Workgroup team;
  const Rank next = heap.neighbor(1);
  const bool orders = p.omitted != Link::kOrder;
  map(p, p.source, p.destination, zero);
  signal(heap, p.ready, heap.neighbor(-1));
  await(heap, p, Link::kReady);
  if (p.action == Action::kPutSignal) {
    shmem::put_signal(heap, team, p.source, p.destination, p.count, p.done, 1, shmem::Signal::kSet,
                      next);
  } else if (p.action == Action::kPutFence) {
    shmem::put(heap, team, p.source, p.destination, p.count, next);
    if (orders) shmem::fence(team);
    signal(heap, p.done, next);
  } else if (p.action == Action::kPutQuiet) {
    shmem::put_nbi(heap, team, p.source, p.destination, p.count, next);
    if (orders) shmem::quiet(team);
    signal(heap, p.done, next);
  } else {
    map(p, p.source, translate(heap, p.destination, next), same);
    team.sync();  // So that the store covers the team. It pairs with the next rank's await below.
    if (team.index() == 0 && orders) atomic_store<Order::kRelease>(heap, p.done, 1, next);
    if (team.index() == 0 && !orders) atomic_store<Order::kRelaxed>(heap, p.done, 1, next);
  }
  await(heap, p, Link::kDone);
  map(p, p.destination, p.destination, plus_one);
}

static __global__ void pull(Heap heap, Pattern p) {
  const Workgroup team;
  const Rank previous = heap.neighbor(-1);
  const auto handshake = [&](Link link, uint64_t* flag, Rank peer) {
    if (p.action != Action::kGetBetweenBarriers) {
      signal(heap, flag, peer);
      await(heap, p, link);
    } else if (p.omitted != link) {
      p.barrier.wait(heap, team);
    }
  };
  map(p, p.source, p.mailbox, same);
  handshake(Link::kReady, p.ready, heap.neighbor(1));
  if (p.action == Action::kGetQuiet) {
    shmem::get_nbi(heap, team, p.mailbox, p.destination, p.count, previous);
    if (p.omitted != Link::kOrder) shmem::quiet(team);
  } else {
    shmem::get(heap, team, p.mailbox, p.destination, p.count, previous);
  }
  map(p, p.destination, p.destination, plus_one);
  handshake(Link::kDone, p.done, previous);
  map(p, p.source, p.mailbox, zero);
}

}  // namespace fenceline::scenario::generated
