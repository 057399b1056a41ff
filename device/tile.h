// Rectangles of a matrix, and the 16-byte pieces in which they are moved.
#pragma once

#include <type_traits>

#include "heap.h"

namespace fenceline::device {
namespace detail {

constexpr size_t kChunkBytes = 16;

// The mask that leaves nothing out. Any other is a function of (row, column) within the tile.
struct Unmasked {
  __host__ __device__ bool operator()(int /*row*/, int /*column*/) const { return true; }
};

}  // namespace detail

// A view of rows that lie `stride` elements apart.
template <class T>
struct Tile {
  Tile() = default;
  __host__ __device__ Tile(T* data, int rows, int columns, int64_t stride)
      : data(data), rows(rows), columns(columns), stride(stride) {}
  __host__ __device__ Tile(T* data, int rows, int columns) : Tile(data, rows, columns, columns) {}
  template <class U>
    requires std::is_same_v<const U, T>
  __host__ __device__ Tile(const Tile<U>& other)
      : Tile(other.data, other.rows, other.columns, other.stride) {}

  __host__ __device__ T* at(int row, int column) const { return data + row * stride + column; }

  // The part that starts at (row, column), cut off at this tile's edges. It may be empty.
  __host__ __device__ Tile part(int row, int column, int height, int width) const {
    const auto clip = [](int64_t at, int size) {
      return static_cast<int>(at < 0 ? 0 : at < size ? at : size);
    };
    const int top = clip(row, rows);
    const int left = clip(column, columns);
    const int bottom = clip(int64_t{row} + height, rows);
    const int right = clip(int64_t{column} + width, columns);
    if (bottom <= top || right <= left) return {data, 0, 0, stride};
    return {at(top, left), bottom - top, right - left, stride};
  }

  T* data = nullptr;
  int rows = 0;
  int columns = 0;
  int64_t stride = 0;
};

// As many elements as one instruction can move. A mask has bit i set if element i takes part.
template <class T>
struct alignas(detail::kChunkBytes) Chunk {
  static_assert(detail::kChunkBytes % sizeof(T) == 0, "the element's size must divide 16 bytes");
  static constexpr int kSize = detail::kChunkBytes / sizeof(T);
  static constexpr uint32_t kAll = (1U << kSize) - 1;

  // The mask of the first `count` elements, for any count.
  __host__ __device__ static uint32_t first(int64_t count) {
    return count <= 0 ? 0 : count >= kSize ? kAll : (1U << count) - 1;
  }

  __host__ __device__ static bool is_whole(const T* start, uint32_t mask) {
    return (mask & kAll) == kAll && reinterpret_cast<uintptr_t>(start) % detail::kChunkBytes == 0;
  }

  // These touch only the elements in the mask, with one access if that is all and they are aligned.
  __device__ static Chunk load(const T* start, uint32_t mask = kAll, T other = T{}) {
    if (is_whole(start, mask)) return *reinterpret_cast<const Chunk*>(start);
    Chunk chunk;
    for (int i = 0; i < kSize; ++i) chunk.values[i] = (mask >> i & 1) != 0 ? start[i] : other;
    return chunk;
  }
  __device__ void store(T* start, uint32_t mask = kAll) const {
    if (is_whole(start, mask)) {
      *reinterpret_cast<Chunk*>(start) = *this;
      return;
    }
    for (int i = 0; i < kSize; ++i) {
      if ((mask >> i & 1) != 0) start[i] = values[i];
    }
  }

  T values[kSize];
};

// Shares a tile's chunks among a team, and calls back with the row, first column and mask of each
// of the calling thread's.
template <class Members, class T, class Visit>
__device__ void for_each_chunk(Members team, const Tile<T>& tile, Visit visit) {
  using Piece = Chunk<std::remove_const_t<T>>;
  if (tile.columns <= 0) return;
  const int per_row = (tile.columns - 1) / Piece::kSize + 1;
  // Stepping by rows and columns saves a division for each chunk.
  const int rows_per_step = team.size() / per_row;
  const int chunks_per_step = team.size() % per_row;
  int chunk = team.index() % per_row;
  for (int64_t row = team.index() / per_row; row < tile.rows; row += rows_per_step) {
    const int column = chunk * Piece::kSize;
    visit(static_cast<int>(row), column, Piece::first(tile.columns - column));
    if (chunk >= per_row - chunks_per_step) {
      chunk -= per_row;
      ++row;
    }
    chunk += chunks_per_step;
  }
}

}  // namespace fenceline::device
