// The workgroups that share one role in a kernel, and how they signal.
#pragma once

#include "../../device/shmem.h"
#include "../job.h"

namespace fenceline::kernels::detail {

using device::Order;
using device::Scope;
using device::Workgroup;

struct Workgroups {
  __device__ static Workgroups whole_grid() {
    return {static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x)};
  }

  int index;
  int size;
};

template <class Visit>
__device__ void for_each_tile(const Context& job, Workgroups workgroups, Visit visit) {
  job.tiles.deal(job.tiles.count(), workgroups.index, workgroups.size, visit);
}

// For work that is not tiles. A workgroup has the same numbers on every rank.
template <class Visit>
__device__ void for_each_below(int count, Workgroups workgroups, Visit visit) {
  for (int number = workgroups.index; number < count; number += workgroups.size) visit(number);
}

template <class Visit>
__device__ void for_each_owned_tile(const Context& job, Workgroups workgroups, Visit visit) {
  job.tiles.deal(
      job.tiles.most_owned(job.heap.ranks), workgroups.index, workgroups.size, [&](int nth) {
        const int tile = job.tiles.owned(job.dealing, job.heap.rank, job.heap.ranks, nth);
        if (tile < job.tiles.count()) visit(tile);
      });
}

// Acquires for the whole workgroup. Pairs with a signal, or another release of that flag. Only
// thread 0's `count` matters, and the flag may wrap around on its way there.
__device__ inline void await(const Heap& heap, const uint64_t* flag, uint64_t count) {
  if (threadIdx.x == 0) {
    device::shmem::detail::poll(
        heap, flag, [=](uint64_t seen) { return static_cast<int64_t>(seen - count) >= 0; });
  }
  __syncthreads();  // Passes the acquire on to the other threads.
}

// Once in a kernel, before it uses flags. The host cannot count its calls, since a graph repeats
// the same arguments.
__device__ inline void count_call(const Context& job) {
  if (threadIdx.x == 0) job.due[blockIdx.x] += job.signals_in_call;
}

// For all of this call's signals to that flag.
__device__ inline void await_call(const Context& job, const uint64_t* flag) {
  await(job.heap, flag, threadIdx.x == 0 ? job.due[blockIdx.x] : 0);
}

// Releases the whole workgroup's accesses to the ranks that `wanted` picks, by adding 1 to a flag
// of each. Pairs with an await on that flag.
template <class Wanted>
__device__ void signal_ranks(const Heap& heap, uint64_t* flag, Wanted wanted) {
  __syncthreads();  // So that each release covers every thread's accesses.
  for (int rank = threadIdx.x; rank < heap.ranks; rank += blockDim.x) {
    if (wanted(Rank(rank))) device::atomic_add<Order::kRelease>(heap, flag, 1, Rank(rank));
  }
}

__device__ inline void signal_all(const Heap& heap, uint64_t* flag) {
  signal_ranks(heap, flag, [](Rank) { return true; });
}

__device__ inline void signal_rank(const Heap& heap, uint64_t* flag, Rank to) {
  signal_ranks(heap, flag, [to](Rank rank) { return rank == to; });
}

// A barrier with the workgroup of the same index on every rank. As a kernel's first act, it shows
// that every rank's earlier work is over: inputs are ready, and outputs may be written. As the
// last, it keeps each rank's kernel from ending while a peer still uses that rank's memory.
__device__ inline void barrier_across_ranks(const Context& job, Workgroups workgroups) {
  uint64_t* arrivals = job.barriers + 2 * workgroups.index;
  uint64_t* so_far = arrivals + 1;
  signal_all(job.heap, arrivals);
  // An early arrival for the next barrier may stand in for a late one: its rank has seen them all.
  await(job.heap, arrivals, threadIdx.x == 0 ? (*so_far += job.heap.ranks) : 0);
}

}  // namespace fenceline::kernels::detail
