// One tile of a matrix product, in fp32. It uses no matrix instructions, so it runs anywhere.
#pragma once

#include "workgroups.h"

namespace fenceline::kernels::detail {

struct alignas(kPatch * sizeof(float)) PatchEdge {
  float values[kPatch];
};

// Some columns of A, and the rows of B that they multiply.
template <class T>
struct Panel {
  Tile<const T> a;
  Tile<const T> b;
};

// A slice of A and one of B in LDS. Both are stored by k, so that a thread reads each edge of its
// patch with one access. They are padded with zeros.
class Slices {
 public:
  __device__ explicit Slices(const Context& job)
      : height_(whole_patches(job.tiles.height())), width_(whole_patches(job.tiles.width())) {
    HIP_DYNAMIC_SHARED(PatchEdge, slices)
    a_ = slices->values;
    b_ = a_ + job.tile_k * height_;
  }

  template <class T>
  __device__ void fill(const Tile<const T>& a, const Tile<const T>& b) const {
    const int depth = a.columns;
    for (int i = threadIdx.x; i < height_ * depth; i += blockDim.x) {
      const int row = i / depth;
      a_[i % depth * height_ + row] = row < a.rows ? static_cast<float>(*a.at(row, i % depth)) : 0;
    }
    for (int i = threadIdx.x; i < depth * width_; i += blockDim.x) {
      const int column = i % width_;
      b_[i] = column < b.columns ? static_cast<float>(*b.at(i / width_, column)) : 0;
    }
  }

  __device__ void accumulate(int row, int column, int depth, float (&sums)[kPatch][kPatch]) const {
    for (int k = 0; k < depth; ++k) {
      const PatchEdge a = *reinterpret_cast<const PatchEdge*>(a_ + k * height_ + row);
      const PatchEdge b = *reinterpret_cast<const PatchEdge*>(b_ + k * width_ + column);
      for (int i = 0; i < kPatch; ++i) {
        for (int j = 0; j < kPatch; ++j) sums[i][j] += a.values[i] * b.values[j];
      }
    }
  }

 private:
  int height_;
  int width_;
  float* a_;
  float* b_;
};

// Sums the products of `panels` panels over one tile of a result with `columns` columns, and calls
// `emit(row, column, sum)` for each of the thread's elements. The whole workgroup calls `panel(i)`,
// so that may wait.
template <class PanelAt, class Emit>
__device__ void multiply_panels(const Context& job, int tile, int columns, int panels,
                                PanelAt panel, Emit emit) {
  const auto [top, left] = job.tiles.corner(tile);
  const int height = min(job.tiles.height(), job.m - top);
  const int width = min(job.tiles.width(), columns - left);
  const int across = divide_up(width, kPatch);
  const int patches = width > 0 ? divide_up(height, kPatch) * across : 0;
  const Slices slices(job);

  for (int done = 0; done < patches; done += blockDim.x) {
    const int patch = done + static_cast<int>(threadIdx.x);
    const int row = patch / across * kPatch;
    const int column = patch % across * kPatch;
    float sums[kPatch][kPatch] = {};
    for (int i = 0; i < panels; ++i) {
      const auto [a, b] = panel(i);
      for (int k = 0; k < a.columns; k += job.tile_k) {
        slices.fill(a.part(top, k, height, job.tile_k), b.part(k, left, job.tile_k, width));
        __syncthreads();  // The slices are full.
        if (patch < patches) slices.accumulate(row, column, min(job.tile_k, a.columns - k), sums);
        __syncthreads();  // They have been read.
      }
    }
    for (int i = 0; i < kPatch; ++i) {
      for (int j = 0; j < kPatch; ++j) {
        if (row + i < height && column + j < width)
          emit(top + row + i, left + column + j, sums[i][j]);
      }
    }
  }
}

// The same for the job's own A and B.
template <class T, class Emit>
__device__ void multiply(const Job<T>& job, int tile, Emit emit) {
  multiply_panels(job, tile, job.b.columns, 1, [&](int) { return Panel<T>{job.a, job.b}; }, emit);
}

// An `emit` that stores into a matrix.
template <class Out>
__device__ auto into(Tile<Out> result) {
  return
      [result](int row, int column, float sum) { *result.at(row, column) = static_cast<Out>(sum); };
}

}  // namespace fenceline::kernels::detail
