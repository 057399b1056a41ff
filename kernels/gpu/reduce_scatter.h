// Each rank sums its own part of every rank's input.
#pragma once

#include "sums.h"

namespace fenceline::kernels::detail {

// The tiles are those of one share of the rows, so none straddles two ranks.
template <class T>
__global__ void reduce_own_rows(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  const Share rows = share_of(job.m, job.heap.rank, job.heap.ranks);
  const Tile<const T> own = job.a.part(rows.first, 0, rows.count, job.n);
  barrier_across_ranks(job, workgroups);  // Every input is ready.
  for_each_tile(job, workgroups, [&](int tile) {
    sum_over_ranks(job.heap, job.tiles.cut(own, tile), job.tiles.cut(job.output, tile));
  });
  barrier_across_ranks(job, workgroups);  // Every input has been read.
}

template <class T>
__global__ void reduce_own_tiles(Job<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);  // Every input is ready.
  for_each_owned_tile(job, workgroups, [&](int tile) {
    sum_over_ranks(job.heap, job.tiles.cut(job.a, tile), job.tiles.cut(job.output, tile));
  });
  barrier_across_ranks(job, workgroups);  // Every input has been read.
}

}  // namespace fenceline::kernels::detail
