// The argument of every kernel.
#pragma once

#include "operands.h"
#include "shapes.h"
#include "tile_map.h"

namespace fenceline::kernels {

using device::Heap;
using device::Rank;

namespace detail {

// Which block of its input a rank sends to rank r, and where a block from rank r goes.
struct Route {
  int source_columns = 0;  // These three are multiplied by r.
  int destination_rows = 0;
  int destination_columns = 0;
  int only_sender = -1;  // A rank's index, or -1 if all send.
};

// All that is the same for every type of element.
struct Context {
  int m = 0;
  int n = 0;
  int k = 0;
  TileMap tiles;
  int tile_k = 0;
  Route route;
  Dealing dealing = Dealing::kRuns;
  bool scatters_rows = false;  // Each rank ends with its share of a sum's rows, not with all.
  Moe moe;
  Attention attention;

  Heap heap;
  int gemm_workgroups = 0;
  int signals_in_call = 1;  // That each flag gets.
  // These are symmetric. The counts only grow, so nothing is reset and a graph can repeat a call.
  uint64_t* barriers = nullptr;  // Two words for each workgroup.
  uint64_t* due = nullptr;       // For each workgroup, what flags reach in its latest call.
  uint64_t* flags = nullptr;
  void* scratch = nullptr;
  int scratch_rows = 0;  // Of one of its matrices.
  int scratch_columns = 0;
  int64_t scratch_stride = 0;

  template <class Element>
  __device__ Tile<Element> scratch_matrix(int index = 0) const {
    return {static_cast<Element*>(scratch) + index * scratch_stride * scratch_rows, scratch_rows,
            scratch_columns, scratch_stride};
  }
};

template <class OperandSet>
struct JobOn : Context, OperandSet {};

template <class T>
using Job = JobOn<Operands<T>>;

constexpr int kMaxThreads = 1024;

// A GEMM's threads each sum a square of this many rows and columns.
constexpr int kPatch = 4;

__host__ __device__ inline int whole_patches(int size) { return divide_up(size, kPatch) * kPatch; }

}  // namespace detail
}  // namespace fenceline::kernels
