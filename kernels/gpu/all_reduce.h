// Ways to leave the sum of all inputs in every output. packets.h has one more.
#pragma once

#include "ring.h"

namespace fenceline::kernels::detail {

// The output has been zeroed earlier in the stream.
template <class T>
__global__ void all_reduce_atomic(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);  // Every output is zero.
  for_each_tile(job, workgroups, [&](int tile) {
    for (int step = 0; step < job.heap.ranks; ++step) {
      atomic_add(job.heap, Workgroup{}, job.tiles.cut(job.a, tile), job.tiles.cut(job.output, tile),
                 job.heap.neighbor(step));
    }
  });
  barrier_across_ranks(job, workgroups);  // Every rank's adds have landed.
}

// One thread contends, since lanes that spin would hold up a lane of theirs that had won.
template <class Body>
__device__ void with_lock(const Heap& heap, uint64_t* lock, Rank on, Body body) {
  if (threadIdx.x == 0) {
    // Pairs with the previous holder's release below.
    while (device::atomic_cas<Order::kAcquire>(heap, lock, 0, 1, on) != 0) {
      // An acquire empties the caches, so the next try comes only once the lock looks free.
      while (device::atomic_load<Order::kRelaxed>(heap, lock, on) != 0) {
      }
    }
  }
  __syncthreads();  // Passes the acquire on to the other threads.
  body();
  __syncthreads();  // So that the release covers all of them.
  // Pairs with the next holder's acquire above.
  if (threadIdx.x == 0) device::atomic_store<Order::kRelease>(heap, lock, 0, on);
}

// The sums are in fp32 scratch, and each tile of it has a flag for a lock.
template <class T>
__global__ void all_reduce_spinlock(Job<T> job) {
  const Heap& heap = job.heap;
  const Workgroups workgroups = Workgroups::whole_grid();
  const Tile<float> sums = job.template scratch_matrix<float>();
  const auto convert_own = [&](const auto& from, const auto& to) {
    for_each_tile(job, workgroups,
                  [&](int tile) { convert(job.tiles.cut(from, tile), job.tiles.cut(to, tile)); });
  };

  convert_own(job.a, sums);
  barrier_across_ranks(job, workgroups);  // Every rank's sums hold its own input.
  for_each_tile(job, workgroups, [&](int tile) {
    for (int step = 1; step < heap.ranks; ++step) {
      const Tile<float> theirs = translate(heap, job.tiles.cut(sums, tile), heap.neighbor(step));
      with_lock(heap, job.flags + tile, heap.neighbor(step), [&] {
        for_each_strip(theirs, [&](PartialSums& strip) {
          strip.add(theirs);
          strip.add(job.tiles.cut(job.a, tile));
          strip.store(theirs);
        });
      });
    }
  });
  barrier_across_ranks(job, workgroups);  // Every rank has added to this workgroup's tiles.
  convert_own(sums, job.output);
}

template <class T>
__global__ void all_reduce_one_shot(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);  // Every input is ready.
  for_each_tile(job, workgroups, [&](int tile) {
    sum_over_ranks(job.heap, job.tiles.cut(job.a, tile), job.tiles.cut(job.output, tile));
  });
  barrier_across_ranks(job, workgroups);  // Every input has been read.
}

template <class T>
__global__ void all_reduce_two_shot(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);  // Every input is ready, and every output is free.
  for_each_owned_tile(job, workgroups, [&](int tile) {
    sum_to_all_ranks(job.heap, job.tiles.cut(job.a, tile), job.tiles.cut(job.output, tile));
  });
  barrier_across_ranks(job, workgroups);  // Every input has been read, and every output written.
}

template <class T>
__global__ void all_reduce_ring(Job<T> job) {
  ring_all_reduce(job, Workgroups::whole_grid(), job.a);
}

}  // namespace fenceline::kernels::detail
