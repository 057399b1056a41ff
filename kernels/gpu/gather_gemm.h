// GEMMs whose A is split across ranks by columns. Each rank multiplies all of it by its own B,
// starting with its own share.
#pragma once

#include "multiply.h"

namespace fenceline::kernels::detail {

// `share_from(rank, columns)` gives that rank's columns of A.
template <class T, class ShareFrom>
__device__ void multiply_shares(const Job<T>& job, int tile, ShareFrom share_from) {
  const auto panel = [&](int step) {
    const Rank from = job.heap.neighbor(step);
    const Share columns = share_of(job.k, from, job.heap.ranks);
    return Panel<T>{share_from(from, columns), job.b.part(columns.first, 0, columns.count, job.n)};
  };
  multiply_panels(job, tile, job.n, job.heap.ranks, panel, into(job.output));
}

template <class T>
__global__ void gather_gemm_pull(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  if (workgroups.index >= job.tiles.count()) return;  // As it does on every rank.
  barrier_across_ranks(job, workgroups);              // Every A is ready.
  for_each_tile(job, workgroups, [&](int tile) {
    multiply_shares(job, tile, [&](Rank from, Share columns) {
      return Tile<const T>(translate(job.heap, job.a.data, from), job.m, columns.count,
                           job.a.stride);
    });
  });
  barrier_across_ranks(job, workgroups);  // Every A has been read.
}

// The scratch is an inbox for all of A, with a flag for each sender and band of rows. No barrier is
// needed at the end: A is read only here, and every push into the inbox is waited for.
template <class T>
__global__ void gather_gemm_push(Job<T> job) {
  count_call(job);
  const Heap& heap = job.heap;
  const Workgroups workgroups = Workgroups::whole_grid();
  const Tile<T> inbox = job.template scratch_matrix<T>();
  const int height = job.tiles.height();
  const auto flag = [&](Rank sender, int band) {
    return job.flags + sender.index() * job.tiles.down() + band;
  };

  if (workgroups.index < job.tiles.down())
    barrier_across_ranks(job, workgroups);  // Every inbox is free.
  job.tiles.deal(job.tiles.down(), workgroups.index, workgroups.size, [&](int band) {
    const Share own = share_of(job.k, heap.rank, heap.ranks);
    for (int step = 0; step < heap.ranks; ++step) {
      put(heap, Workgroup{}, job.a.part(band * height, 0, height, own.count),
          inbox.part(band * height, own.first, height, own.count), heap.neighbor(step));
    }
    signal_all(heap, flag(heap.rank, band));  // Pairs with the await below.
  });

  for_each_tile(job, workgroups, [&](int tile) {
    multiply_shares(job, tile, [&](Rank from, Share columns) {
      // Pairs with that sender's signal above.
      await_call(job, flag(from, job.tiles.corner(tile).row / height));
      return inbox.part(0, columns.first, job.m, columns.count);
    });
  });
}

}  // namespace fenceline::kernels::detail
