// The one mapping from workgroups to tiles that all persistent kernels share.
#pragma once

#include "../device/tile.h"
#include "config.h"
#include "share.h"

namespace fenceline::kernels::detail {

// Who has a tile when tiles, not rows, are dealt out. These are Iris's two distributions.
enum class Dealing { kRuns, kRoundRobin };

class TileMap {
 public:
  struct Corner {
    int row;
    int column;
  };

  TileMap() = default;
  TileMap(int rows, int columns, const Config& config)
      : height_(config.tile_m),
        width_(config.tile_n),
        down_(divide_up(rows, height_)),
        across_(divide_up(columns, width_)),
        swizzle_(config.swizzle < down_ ? config.swizzle : down_),
        xcds_(config.xcds) {}

  __host__ __device__ int height() const { return height_; }
  __host__ __device__ int width() const { return width_; }
  __host__ __device__ int down() const { return down_; }
  __host__ __device__ int count() const { return down_ * across_; }

  // Tiles with close numbers share rows of A and columns of B.
  __host__ __device__ Corner corner(int tile) const {
    const int band = tile / (swizzle_ * across_);
    const int within = tile % (swizzle_ * across_);
    const int left = down_ - band * swizzle_;
    const int band_height = left < swizzle_ ? left : swizzle_;
    return {(band * swizzle_ + within % band_height) * height_, within / band_height * width_};
  }

  template <class T>
  __host__ __device__ device::Tile<T> cut(const device::Tile<T>& matrix, int tile) const {
    const Corner at = corner(tile);
    return matrix.part(at.row, at.column, height_, width_);
  }

  // Calls back with this workgroup's share of the numbers below `total`. It has some if and only if
  // its own index is below `total`. Workgroups go to XCDs in turn, so each XCD gets a run of
  // numbers.
  template <class Visit>
  __host__ __device__ void deal(int total, int workgroup, int workgroups, Visit visit) const {
    const int xcd = workgroup % xcds_;
    for (int done = 0; workgroup < total - done;) {
      const int batch = total - done < workgroups ? total - done : workgroups;
      const int longer_runs = batch % xcds_;
      visit(done + xcd * (batch / xcds_) + (xcd < longer_runs ? xcd : longer_runs) +
            workgroup / xcds_);
      done += batch;
    }
  }

  __host__ __device__ int most_owned(int ranks) const { return divide_up(count(), ranks); }

  // The rank's `nth` tile, for `nth` below most_owned(). At or past count() if it has no such tile.
  __host__ __device__ int owned(Dealing dealing, device::Rank rank, int ranks, int nth) const {
    return dealing == Dealing::kRuns ? rank.index() * most_owned(ranks) + nth
                                     : nth * ranks + rank.index();
  }

 private:
  int height_ = 1;
  int width_ = 1;
  int down_ = 0;
  int across_ = 0;
  int swizzle_ = 1;
  int xcds_ = 1;
};

}  // namespace fenceline::kernels::detail
