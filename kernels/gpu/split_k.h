// GEMMs whose K is split across ranks, so that their partial products must be summed. The sum goes
// to every rank, or with `scatters_rows` each row of it to one.
#pragma once

#include "multiply.h"
#include "ring.h"

namespace fenceline::kernels::detail {

__device__ inline Share rows_for(const Context& job, Rank rank) {
  return job.scatters_rows ? share_of(job.m, rank, job.heap.ranks) : Share{0, job.m};
}

// A tile may straddle the rows of several ranks.
__device__ inline Share rows_in_tile_for(const Context& job, int tile, Rank rank) {
  const Share rows = rows_for(job, rank);
  const int top = job.tiles.corner(tile).row;
  const int first = max(top, rows.first);
  return {first, min(top + job.tiles.height(), rows.end()) - first};
}

// The output has been zeroed earlier in the stream.
template <class T>
__global__ void split_k_atomic(Job<T> job) {
  const Heap& heap = job.heap;
  const Workgroups workgroups = Workgroups::whole_grid();
  if (workgroups.index >= job.tiles.count()) return;  // As it does on every rank.
  barrier_across_ranks(job, workgroups);              // Every output is zero.
  for_each_tile(job, workgroups, [&](int tile) {
    multiply(job, tile, [&](int row, int column, float sum) {
      for (int step = 0; step < (job.scatters_rows ? 1 : heap.ranks); ++step) {
        const Rank to = job.scatters_rows ? owner_of(row, job.m, heap.ranks) : heap.neighbor(step);
        T* element = job.output.at(row - rows_for(job, to).first, column);
        device::atomic_add<Order::kRelaxed>(heap, element, static_cast<T>(sum), to);
      }
    });
  });
  barrier_across_ranks(job, workgroups);  // Every rank's adds have landed.
}

// Leaves each tile in this rank's scratch, and counts it in the tile's flag on the ranks that need
// it.
template <class T>
__device__ void produce_partials(const Job<T>& job, Workgroups workgroups) {
  for_each_tile(job, workgroups, [&](int tile) {
    multiply(job, tile, into(job.template scratch_matrix<float>()));
    // Pairs with the await in sum_partials.
    signal_ranks(job.heap, job.flags + tile,
                 [&](Rank rank) { return rows_in_tile_for(job, tile, rank).count > 0; });
  });
}

template <class T>
__device__ void sum_partials(const Job<T>& job, Workgroups workgroups) {
  const Heap& heap = job.heap;
  count_call(job);
  for_each_tile(job, workgroups, [&](int tile) {
    const Share rows = rows_in_tile_for(job, tile, heap.rank);
    if (rows.count <= 0) return;
    await_call(job, job.flags + tile);  // Every rank's produce_partials.
    const int left = job.tiles.corner(tile).column;
    const int output_row = rows.first - rows_for(job, heap.rank).first;
    sum_over_ranks(
        heap,
        job.template scratch_matrix<float>().part(rows.first, left, rows.count, job.tiles.width()),
        job.output.part(output_row, left, rows.count, job.tiles.width()));
  });
  // Every scratch has been read, and no flag runs ahead into the next call.
  barrier_across_ranks(job, workgroups);
}

// A workgroup produces all of its tiles before it waits for any.
template <class T>
__global__ void split_k_fused(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  if (workgroups.index >= job.tiles.count()) return;  // As it does on every rank.
  produce_partials(job, workgroups);
  sum_partials(job, workgroups);
}

template <class T>
__global__ void split_k_producer(Job<T> job) {
  produce_partials(job, Workgroups::whole_grid());
}

template <class T>
__global__ void split_k_consumer(Job<T> job) {
  sum_partials(job, Workgroups::whole_grid());
}

template <class T>
__global__ void split_k_ring(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  if (workgroups.index >= job.tiles.count()) return;  // As it does on every rank.
  const Tile<float> partials = job.template scratch_matrix<float>(1);
  for_each_tile(job, workgroups, [&](int tile) { multiply(job, tile, into(partials)); });
  __syncthreads();  // The ring gives this workgroup the same tiles, but other threads their
                    // elements.
  ring_all_reduce(job, workgroups, partials);
}

}  // namespace fenceline::kernels::detail
