// Adding tiles of any element type, in fp32.
#pragma once

#include "workgroups.h"

namespace fenceline::kernels::detail {

// A thread's sums for a few neighbouring elements: one or two 16-byte accesses in each tile.
class PartialSums {
 public:
  static constexpr int kSize = 8;

  __device__ PartialSums(int row, int column, int columns)
      : row_(row), column_(column), mask_(device::Chunk<uint16_t>::first(columns - column)) {}

  __device__ int row() const { return row_; }

  template <class T>
  __device__ void add(const Tile<T>& tile, float factor = 1) {
    update(tile, [=](float sum, float value) { return sum + factor * value; });
  }

  template <class T>
  __device__ void multiply(const Tile<T>& tile) {
    update(tile, [](float sum, float value) { return sum * value; });
  }

  __device__ float sum_of_squares() const {
    float squares = 0;
    for (const float sum : sums_) squares += sum * sum;
    return squares;
  }

  // In the same order on every rank, so that all of them get the same bits.
  template <class T>
  __device__ void add_every_ranks(const Heap& heap, const Tile<T>& symmetric) {
    for (int rank = 0; rank < heap.ranks; ++rank) add(translate(heap, symmetric, Rank(rank)));
  }

  template <class T>
  __device__ void store(const Tile<T>& tile) const {
    for (int first = 0; first < kSize; first += device::Chunk<T>::kSize) {
      device::Chunk<T> chunk;
      for (int i = 0; i < chunk.kSize; ++i) chunk.values[i] = static_cast<T>(sums_[first + i]);
      chunk.store(tile.at(row_, column_) + first, mask_ >> first);
    }
  }

 private:
  template <class T, class Update>
  __device__ void update(const Tile<T>& tile, Update updated) {
    using Chunk = device::Chunk<std::remove_const_t<T>>;
    for (int first = 0; first < kSize; first += Chunk::kSize) {
      const Chunk chunk = Chunk::load(tile.at(row_, column_) + first, mask_ >> first);
      for (int i = 0; i < Chunk::kSize; ++i)
        sums_[first + i] = updated(sums_[first + i], static_cast<float>(chunk.values[i]));
    }
  }

  int row_;
  int column_;
  uint32_t mask_;
  float sums_[kSize] = {};
};

// Calls back with each of the thread's strips of a tile, starting from zero. Tiles of one shape
// always give a thread the same strips.
template <class T, class Visit>
__device__ void for_each_strip(const Tile<T>& tile, Visit visit) {
  const int per_row = divide_up(tile.columns, PartialSums::kSize);
  for (int i = threadIdx.x; i < tile.rows * per_row; i += blockDim.x) {
    PartialSums strip(i / per_row, i % per_row * PartialSums::kSize, tile.columns);
    visit(strip);
  }
}

template <class In, class Out>
__device__ void sum_over_ranks(const Heap& heap, const Tile<In>& symmetric,
                               const Tile<Out>& output) {
  for_each_strip(symmetric, [&](PartialSums& strip) {
    strip.add_every_ranks(heap, symmetric);
    strip.store(output);
  });
}

// Both tiles are symmetric.
template <class In, class Out>
__device__ void sum_to_all_ranks(const Heap& heap, const Tile<In>& input, const Tile<Out>& output) {
  for_each_strip(output, [&](PartialSums& strip) {
    strip.add_every_ranks(heap, input);
    for (int step = 0; step < heap.ranks; ++step)
      strip.store(translate(heap, output, heap.neighbor(step)));
  });
}

template <class In, class Out>
__device__ void convert(const Tile<In>& from, const Tile<Out>& to) {
  for_each_strip(from, [&](PartialSums& strip) {
    strip.add(from);
    strip.store(to);
  });
}

}  // namespace fenceline::kernels::detail
