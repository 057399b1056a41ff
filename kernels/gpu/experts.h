// Sending tokens to their experts, and bringing the results back.
#pragma once

#include "scan.h"
#include "sums.h"

namespace fenceline::kernels::detail {

template <class T>
using DispatchJob = JobOn<DispatchOperands<T>>;
template <class T>
using CombineJob = JobOn<CombineOperands<T>>;

constexpr int kDropped = -1;

// The row of a place, on whichever rank has its expert.
template <class T>
__device__ T* row_at(const Context& job, const Tile<T>& expert_rows, int place) {
  const Moe& moe = job.moe;
  const Rank owner = owner_of(place / moe.capacity, moe.experts, job.heap.ranks);
  const int row = place - share_of(moe.experts, owner, job.heap.ranks).first * moe.capacity;
  return translate(job.heap, expert_rows.data, owner) + row * expert_rows.stride;
}

// Calls back with the choice and the place of each of the thread's choices, in order. Threads have
// runs of tokens, so that a scan numbers the choices in order too.
template <class T, class Visit>
__device__ void for_each_choice(const DispatchJob<T>& job, Visit visit) {
  const Share tokens = share_of(job.m, Rank(Workgroup::index()), Workgroup::size());
  for (int token = tokens.first; token < tokens.end(); ++token) {
    for (int nth = 0; nth < job.moe.per_token; ++nth)
      visit(*job.choices.at(token, nth), job.places.at(token, nth));
  }
}

template <class T>
__device__ int count_own_choices(const DispatchJob<T>& job, int expert) {
  int count = 0;
  for_each_choice(job, [&](int choice, int*) { count += choice == expert ? 1 : 0; });
  return count;
}

template <class T>
__device__ void drop_empty_choices(const DispatchJob<T>& job) {
  for_each_choice(job, [&](int choice, int* place) {
    if (choice < 0) *place = kDropped;
    if (choice < job.moe.experts) return;
    device::detail::misuse("bad-index", "a token of rank {} chooses expert {}, and there are {}",
                           nullptr, job.heap.rank.index(), choice, job.moe.experts);
  });
}

// The scratch says how many of a rank's choices are for each expert.
template <class T>
__device__ int* demand_for(const DispatchJob<T>& job, int expert) {
  return job.template scratch_matrix<int>().at(0, expert);
}

// An expert takes rank 0's tokens first, then rank 1's, and so on, until it is full. So what is
// dropped does not depend on which rank is faster.
template <class T>
__device__ void give_places(const DispatchJob<T>& job, int expert) {
  const Heap& heap = job.heap;
  const Moe& moe = job.moe;
  const int own = count_own_choices(job, expert);
  int row = sum_workgroup(own).so_far - own;
  int demand = 0;
  for (int rank = 0; rank < heap.ranks; ++rank) {
    if (Rank(rank) == heap.rank) row += demand;
    demand += device::load(heap, demand_for(job, expert), Rank(rank));
  }
  for_each_choice(job, [&](int choice, int* place) {
    if (choice == expert) *place = row < moe.capacity ? expert * moe.capacity + row++ : kDropped;
  });
  const Share hosted = share_of(moe.experts, heap.rank, heap.ranks);
  if (threadIdx.x == 0 && expert >= hosted.first && expert < hosted.end())
    *job.counts.at(0, expert - hosted.first) = min(demand, moe.capacity);
}

// The first kernel of a dispatch. The second one's barrier keeps the next call from overwriting
// the demands too early.
template <class T>
__global__ void route_tokens(DispatchJob<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  if (workgroups.index == 0) drop_empty_choices(job);
  for_each_below(job.moe.experts, workgroups, [&](int expert) {
    const int demand = sum_workgroup(count_own_choices(job, expert)).all;
    if (threadIdx.x == 0) *demand_for(job, expert) = demand;
  });
  barrier_across_ranks(job, workgroups);  // All demands are there, and all rows are free.
  for_each_below(job.moe.experts, workgroups, [&](int expert) { give_places(job, expert); });
}

template <class T>
__device__ void send_tile(const DispatchJob<T>& job, int tile) {
  const TileMap::Corner corner = job.tiles.corner(tile);
  const Tile<const T> tokens = job.tiles.cut(job.tokens, tile);
  for_each_chunk(Workgroup{}, tokens, [&](int row, int column, uint32_t mask) {
    const auto chunk = device::Chunk<T>::load(tokens.at(row, column), mask);
    for (int nth = 0; nth < job.moe.per_token; ++nth) {
      const int place = *job.places.at(corner.row + row, nth);
      if (place != kDropped)
        chunk.store(row_at(job, job.expert_rows, place) + corner.column + column, mask);
    }
  });
}

template <class T>
__global__ void send_tokens(DispatchJob<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  for_each_tile(job, workgroups, [&](int tile) { send_tile(job, tile); });
  barrier_across_ranks(job, workgroups);  // Every token has landed, also where none was sent.
}

template <class T>
__device__ void add_choice(const CombineJob<T>& job, TileMap::Corner corner, int nth,
                           PartialSums& strip) {
  const int token = corner.row + strip.row();
  const int place = *job.places.at(token, nth);
  if (place == kDropped) return;
  if (place < 0 || place / job.moe.capacity >= job.moe.experts) {
    device::detail::misuse("bad-index", "a token of rank {} has place {}, and there are {}",
                           nullptr, job.heap.rank.index(), place,
                           job.moe.experts * job.moe.capacity);
  }
  // With no stride, it has that row wherever the strip is.
  const Tile<const T> result(row_at(job, job.expert_rows, place) + corner.column, 1, job.n, 0);
  strip.add(result, *job.weights.at(token, nth));
}

template <class T>
__global__ void combine_tokens(CombineJob<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);  // Every expert has finished.
  for_each_tile(job, workgroups, [&](int tile) {
    const Tile<T> output = job.tiles.cut(job.output, tile);
    for_each_strip(output, [&](PartialSums& strip) {
      for (int nth = 0; nth < job.moe.per_token; ++nth)
        add_choice(job, job.tiles.corner(tile), nth, strip);
      strip.store(output);
    });
  });
  barrier_across_ranks(job, workgroups);  // Every expert's rows have been read.
}

}  // namespace fenceline::kernels::detail
