// What tunes every collective, and how a dimension is split among ranks.
#pragma once

#include "../device/heap.h"

namespace fenceline::kernels {

struct Config {
  int tile_m = 64;
  int tile_n = 64;
  int tile_k = 16;
  int comm_workgroups = 64;  // At most this many move and sum data; fewer if there are fewer tiles.
  int gemm_workgroups = 0;   // Exactly this many multiply. 0 for one on each CU, or on each tile.
  int swizzle = 4;           // Tiles are numbered down this many rows before they go across.
  int xcds = 8;              // Chiplets, each with an L2 cache of its own.
  int threads = 256;         // In a workgroup.
};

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

__host__ __device__ inline device::Rank owner_of(int index, int total, int ranks) {
  return device::Rank(static_cast<int>(((index + int64_t{1}) * ranks - 1) / total));
}

__host__ __device__ inline int divide_up(int total, int part) {
  return total / part + (total % part != 0 ? 1 : 0);
}

}  // namespace fenceline::kernels
