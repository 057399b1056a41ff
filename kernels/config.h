// What tunes every collective.
#pragma once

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

}  // namespace fenceline::kernels
