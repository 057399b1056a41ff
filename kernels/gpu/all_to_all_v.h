// An all-to-all whose counts only the GPUs know.
#pragma once

#include "workgroups.h"

namespace fenceline::kernels::detail {

template <class T>
using AllToAllVJob = JobOn<AllToAllVOperands<T>>;

// The rows that go from one rank to another.
struct Message {
  int from;  // The first, in the sender's input.
  int to;    // And in the receiver's output.
  int rows;
};

template <class T>
__device__ int rows_sent(const AllToAllVJob<T>& job, Rank sender, Rank receiver) {
  const int rows = device::load(job.heap, job.send_counts.at(0, receiver.index()), sender);
  if (rows < 0 || rows > job.m) {
    device::detail::misuse("bad-count", "rank {} sends {} rows to rank {}", nullptr, sender.index(),
                           rows, receiver.index());
  }
  return rows;
}

template <class T>
__device__ Message find_message(const AllToAllVJob<T>& job, Rank sender, Rank receiver) {
  Message message{0, 0, rows_sent(job, sender, receiver)};
  for (int rank = 0; rank < receiver.index(); ++rank)
    message.from += rows_sent(job, sender, Rank(rank));
  for (int rank = 0; rank < sender.index(); ++rank)
    message.to += rows_sent(job, Rank(rank), receiver);
  if (message.from + message.rows > job.input.rows) {
    device::detail::misuse("bad-count", "rank {} sends at least {} rows, and its input has {}",
                           nullptr, sender.index(), message.from + message.rows, job.input.rows);
  }
  if (message.to + message.rows > job.output.rows) {
    device::detail::misuse("bad-count", "rank {} is sent at least {} rows, and its capacity is {}",
                           nullptr, receiver.index(), message.to + message.rows, job.output.rows);
  }
  return message;
}

// The tiles are those of this rank's side, where the messages lie packed, so that uneven counts do
// not load the workgroups unevenly. `messages` has one for each peer.
template <bool Push, class T>
__device__ void move_messages(const AllToAllVJob<T>& job, Workgroups workgroups,
                              const Message* messages) {
  const Heap& heap = job.heap;
  for_each_tile(job, workgroups, [&](int tile) {
    const TileMap::Corner corner = job.tiles.corner(tile);
    for (int step = 0; step < heap.ranks; ++step) {
      const Rank peer = heap.neighbor(step);
      const Message message = messages[peer.index()];
      const auto cut = [&](const auto& matrix, int first) {
        return matrix.part(first, 0, message.rows, job.n)
            .part(corner.row - (Push ? message.from : message.to), corner.column,
                  job.tiles.height(), job.tiles.width());
      };
      if constexpr (Push) {
        put(heap, Workgroup{}, cut(job.input, message.from), cut(job.output, message.to), peer);
      } else {
        get(heap, Workgroup{}, cut(job.input, message.from), cut(job.output, message.to), peer);
      }
    }
  });
}

template <class T, bool Push>
__global__ void all_to_all_v(AllToAllVJob<T> job) {
  __shared__ Message messages[device::kMaxRanks];
  const Rank own = job.heap.rank;
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);  // All counts and inputs are ready, and outputs free.
  for (int peer = threadIdx.x; peer < job.heap.ranks; peer += blockDim.x) {
    messages[peer] = Push ? find_message(job, own, Rank(peer)) : find_message(job, Rank(peer), own);
    if (workgroups.index == 0) *job.receive_counts.at(0, peer) = rows_sent(job, Rank(peer), own);
  }
  __syncthreads();  // Every thread needs all messages.
  move_messages<Push>(job, workgroups, messages);
  barrier_across_ranks(job, workgroups);  // All rows have landed, and all counts have been read.
}

}  // namespace fenceline::kernels::detail
