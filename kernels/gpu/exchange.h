// Moving blocks between ranks unchanged: all-gather, all-to-all and broadcast.
#pragma once

#include "workgroups.h"

namespace fenceline::kernels::detail {

template <class T, bool Push>
__global__ void exchange(Job<T> job) {
  const Heap& heap = job.heap;
  const Route& route = job.route;
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);  // Every input is ready, and every output is free.
  for_each_tile(job, workgroups, [&](int tile) {
    // Each rank starts with another peer, so that no link is used by all at once.
    for (int step = 0; step < heap.ranks; ++step) {
      const Rank peer = heap.neighbor(step);
      const int sender = (Push ? heap.rank : peer).index();
      const int receiver = (Push ? peer : heap.rank).index();
      if (route.only_sender >= 0 && sender != route.only_sender) continue;
      const Tile<const T> source =
          job.tiles.cut(job.a.part(0, receiver * route.source_columns, job.m, job.n), tile);
      const Tile<T> destination =
          job.tiles.cut(job.output.part(sender * route.destination_rows,
                                        sender * route.destination_columns, job.m, job.n),
                        tile);
      if constexpr (Push) {
        put(heap, Workgroup{}, source, destination, peer);
      } else {
        get(heap, Workgroup{}, source, destination, peer);
      }
    }
  });
  barrier_across_ranks(job, workgroups);  // Every push has landed, and every pull has been read.
}

}  // namespace fenceline::kernels::detail
