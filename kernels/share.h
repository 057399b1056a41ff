// How a dimension is split among ranks.
#pragma once

#include "../device/heap.h"

namespace fenceline::kernels {

struct Share {
  int first = 0;
  int count = 0;

  __host__ __device__ int end() const { return first + count; }
};

// Rank r has those from r * total / ranks on, rounded down, so shares differ by at most one.
__host__ __device__ inline Share share_of(int total, device::Rank rank, int ranks) {
  const auto start = [&](int index) { return static_cast<int>(int64_t{total} * index / ranks); };
  return {start(rank.index()), start(rank.index() + 1) - start(rank.index())};
}

namespace detail {

__host__ __device__ inline device::Rank owner_of(int index, int total, int ranks) {
  return device::Rank(static_cast<int>(((index + int64_t{1}) * ranks - 1) / total));
}

__host__ __device__ inline int divide_up(int total, int part) {
  return total / part + (total % part != 0 ? 1 : 0);
}

}  // namespace detail
}  // namespace fenceline::kernels
