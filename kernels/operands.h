// The matrices of one call, for each kind of operation. docs/serving.md gives their shapes.
#pragma once

#include <vector>

#include "../device/tile.h"

namespace fenceline::kernels {

using device::Tile;

namespace detail {

// A tile of any type, as a plan checks it.
struct Matrix {
  template <class T>
  Matrix(const char* name, const Tile<T>& tile)
      : name(name),
        data(tile.data),
        rows(tile.rows),
        columns(tile.columns),
        stride(tile.stride),
        element_bytes(sizeof(T)),
        is_written(!std::is_const_v<T>) {}

  const char* name;
  const void* data;
  int rows;
  int columns;
  int64_t stride;
  size_t element_bytes;
  bool is_written;
};

template <class T>
struct Operands {
  std::vector<Matrix> matrices() const {
    if (b.rows == 0) return {{"the input", a}, {"the output", output}};
    return {{"A", a}, {"B", b}, {"the output", output}};
  }

  Tile<const T> a;  // The input, where there is only one.
  Tile<const T> b;
  Tile<T> output;
};

}  // namespace detail

template <class T>
struct AllToAllVOperands {
  std::vector<detail::Matrix> matrices() const {
    return {{"input", input},
            {"send_counts", send_counts},
            {"output", output},
            {"receive_counts", receive_counts}};
  }

  Tile<const T> input;          // The rows for rank 0, then those for rank 1, and so on.
  Tile<const int> send_counts;  // Rows for each rank.
  Tile<T> output;               // The rows from rank 0, then those from rank 1, and so on.
  Tile<int> receive_counts;     // Rows from each rank.
};

template <class T>
struct RmsNormOperands {
  std::vector<detail::Matrix> matrices() const {
    return {{"input", input}, {"residual", residual}, {"weights", weights}, {"output", output}};
  }

  Tile<const T> input;
  Tile<T> residual;  // The sum of all inputs is added to it.
  Tile<const T> weights;
  Tile<T> output;
  float epsilon = 1e-6F;
};

template <class T>
struct DispatchOperands {
  std::vector<detail::Matrix> matrices() const {
    return {{"tokens", tokens},
            {"choices", choices},
            {"expert_rows", expert_rows},
            {"counts", counts},
            {"places", places}};
  }

  Tile<const T> tokens;
  Tile<const int> choices;  // Each token's experts. A negative number is none.
  Tile<T> expert_rows;      // `capacity` rows for each of this rank's experts.
  Tile<int> counts;         // How many of those rows each has got.
  Tile<int> places;         // For each choice, expert * capacity + row, or -1 if it was dropped.
};

template <class T>
struct CombineOperands {
  std::vector<detail::Matrix> matrices() const {
    return {
        {"expert_rows", expert_rows}, {"places", places}, {"weights", weights}, {"output", output}};
  }

  Tile<const T> expert_rows;  // What the experts have made of those that a dispatch gave them.
  Tile<const int> places;     // From that dispatch.
  Tile<const float> weights;  // For each choice.
  Tile<T> output;
};

template <class T>
struct FlashDecodeOperands {
  std::vector<detail::Matrix> matrices() const {
    return {{"queries", queries},       {"keys", keys},       {"values", values},
            {"page_table", page_table}, {"lengths", lengths}, {"output", output}};
  }

  Tile<const T> queries;  // The same on every rank.
  Tile<const T> keys;     // This rank's pages, with a row for each position.
  Tile<const T> values;
  Tile<const int> page_table;  // Each sequence's pages on this rank.
  Tile<const int> lengths;     // How many of each sequence's positions this rank has.
  Tile<T> output;
  float scale = 0;  // Of the scores. 0 for one over the square root of head_size.
};

}  // namespace fenceline::kernels
