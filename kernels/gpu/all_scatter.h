// Each rank computes its share of the output's columns, and sends it to all the others. The four
// variants differ in how the two halves overlap.
#pragma once

#include "multiply.h"

namespace fenceline::kernels::detail {

template <class T>
__device__ Tile<T> own_columns(const Job<T>& job) {
  const Share columns = share_of(job.n, job.heap.rank, job.heap.ranks);
  return job.output.part(0, columns.first, job.m, columns.count);
}

// With `Signal`, each tile's flag says on this GPU that the tile is done.
template <bool Signal, class T>
__device__ void compute_columns(const Job<T>& job, Workgroups workgroups) {
  for_each_tile(job, workgroups, [&](int tile) {
    multiply(job, tile, into(own_columns(job)));
    if constexpr (Signal) {
      __syncthreads();  // So that thread 0's release covers the whole tile.
      if (threadIdx.x != 0) return;
      // Pairs with the await in scatter_finished.
      device::atomic_store<Order::kRelease, Scope::kAgent>(job.heap, job.flags + tile,
                                                           job.due[blockIdx.x], job.heap.rank);
    }
  });
}

// `make_ready(tile)` is called by the whole workgroup before the tile is sent.
template <class T, class MakeReady>
__device__ void scatter_columns(const Job<T>& job, Workgroups workgroups, MakeReady make_ready) {
  barrier_across_ranks(job, workgroups);  // Every output is free.
  for_each_tile(job, workgroups, [&](int tile) {
    make_ready(tile);
    const Tile<T> done = job.tiles.cut(own_columns(job), tile);
    for (int step = 1; step < job.heap.ranks; ++step)
      put(job.heap, Workgroup{}, done, done, job.heap.neighbor(step));
  });
  barrier_across_ranks(job, workgroups);  // Every rank's columns have landed.
}

template <class T>
__device__ void scatter_finished(const Job<T>& job, Workgroups workgroups) {
  // Pairs with the release in compute_columns.
  scatter_columns(job, workgroups, [&](int tile) { await_call(job, job.flags + tile); });
}

// Bulk-synchronous: these two follow each other in one stream.
template <class T>
__global__ void all_scatter_gemm(Job<T> job) {
  compute_columns<false>(job, Workgroups::whole_grid());
}

template <class T>
__global__ void all_scatter_send(Job<T> job) {
  scatter_columns(job, Workgroups::whole_grid(), [](int) {});
}

// Each workgroup sends a tile as soon as it has computed it.
template <class T>
__global__ void all_scatter_fused(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  if (workgroups.index >= job.tiles.count()) return;  // As it does on every rank.
  scatter_columns(job, workgroups, [&](int tile) {
    multiply(job, tile, into(own_columns(job)));
    __syncthreads();  // Other threads have written what this one sends.
  });
}

// These two run side by side in two streams.
template <class T>
__global__ void all_scatter_producer(Job<T> job) {
  count_call(job);
  compute_columns<true>(job, Workgroups::whole_grid());
}

template <class T>
__global__ void all_scatter_consumer(Job<T> job) {
  count_call(job);
  scatter_finished(job, Workgroups::whole_grid());
}

// The same two roles in one kernel.
template <class T>
__global__ void all_scatter_specialized(Job<T> job) {
  count_call(job);
  const Workgroups grid = Workgroups::whole_grid();
  if (grid.index < job.gemm_workgroups) {
    compute_columns<true>(job, {grid.index, job.gemm_workgroups});
  } else {
    scatter_finished(job, {grid.index - job.gemm_workgroups, grid.size - job.gemm_workgroups});
  }
}

}  // namespace fenceline::kernels::detail
