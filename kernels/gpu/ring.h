// An all-reduce in which each rank talks only to the next.
#pragma once

#include "sums.h"

namespace fenceline::kernels::detail {

// Each tile starts at a rank of its own. Its fp32 sum goes once round the ring through scratch
// matrix 0, and the last rank sends the result round again through the outputs. Tile t has flags 2t
// and 2t + 1, one for each lap.
//
// It needs no barrier. A result exists only once every rank has begun this call and has read that
// tile's sum, and no rank ends the call without the result.
template <class In, class T>
__device__ void ring_all_reduce(const Job<T>& job, Workgroups workgroups, const Tile<In>& input) {
  const Heap& heap = job.heap;
  const Rank next = heap.neighbor(1);
  const int last = heap.ranks - 1;
  count_call(job);

  const auto add_own = [&](int tile, int step) {
    const Tile<float> so_far = job.tiles.cut(job.template scratch_matrix<float>(), tile);
    if (step > 0) await_call(job, job.flags + 2 * tile);  // The previous rank's signal below.
    for_each_strip(so_far, [&](PartialSums& strip) {
      if (step > 0) strip.add(so_far);
      strip.add(job.tiles.cut(input, tile));
      if (step < last) {
        strip.store(translate(heap, so_far, next));
      } else {
        strip.store(job.tiles.cut(job.output, tile));
      }
    });
    // Pairs with the next rank's await above.
    if (step < last) signal_rank(heap, job.flags + 2 * tile, next);
  };
  const auto pass_result = [&](int tile, int step) {
    if (step == last) {
      __syncthreads();  // Other threads have written what this one sends.
    } else {
      await_call(job, job.flags + 2 * tile + 1);  // The previous rank's signal below.
    }
    if (step == 2 * last) return;
    const Tile<T> result = job.tiles.cut(job.output, tile);
    put(heap, Workgroup{}, result, result, next);
    signal_rank(heap, job.flags + 2 * tile + 1, next);  // Pairs with its await above.
  };

  // A step waits only for the step before it, so taking them in order cannot deadlock.
  for (int step = 0; step <= 2 * last; ++step) {
    for_each_tile(job, workgroups, [&](int tile) {
      if ((tile + step) % heap.ranks != heap.rank.index()) return;
      if (step <= last) add_own(tile, step);
      if (step >= last) pass_result(tile, step);
    });
  }
}

}  // namespace fenceline::kernels::detail
