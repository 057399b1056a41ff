// Persistent kernels rely on these mappings to reach every element exactly once.
#include "kernels/tile_map.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

namespace fenceline::kernels::detail {
namespace {

using device::Rank;

int up_to(int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(1, most + 1)); }

bool all_once(const std::vector<int>& counts) {
  return std::ranges::all_of(counts, [](int count) { return count == 1; });
}

struct Case {
  void count_tile(int tile) {
    RC_ASSERT(tile >= 0 && tile < tiles.count());
    const device::Tile<int> part = tiles.cut(device::Tile(hits.data(), rows, columns), tile);
    RC_ASSERT(part.rows > 0 && part.columns > 0);
    for (int i = 0; i < part.rows * part.columns; ++i)
      ++*part.at(i / part.columns, i % part.columns);
  }

  int rows = up_to(70);
  int columns = up_to(70);
  int workgroups = up_to(320);
  TileMap tiles{rows,
                columns,
                {.tile_m = up_to(12), .tile_n = up_to(12), .swizzle = up_to(9), .xcds = up_to(12)}};
  std::vector<int> hits = std::vector<int>(static_cast<size_t>(rows) * columns);
};

TEST(TileMap, WorkgroupsCoverEveryElementOnce) {
  EXPECT_TRUE(rc::check([] {
    Case one;
    for (int workgroup = 0; workgroup < one.workgroups; ++workgroup) {
      int dealt = 0;
      one.tiles.deal(one.tiles.count(), workgroup, one.workgroups, [&](int tile) {
        one.count_tile(tile);
        ++dealt;
      });
      RC_ASSERT((dealt > 0) == (workgroup < one.tiles.count()));
      RC_ASSERT(dealt <= divide_up(one.tiles.count(), one.workgroups));
    }
    RC_ASSERT(all_once(one.hits));
  }));
}

TEST(TileMap, OwnersCoverEveryElementOnce) {
  EXPECT_TRUE(rc::check([] {
    Case one;
    const int ranks = up_to(64);
    const Dealing dealing = *rc::gen::element(Dealing::kRuns, Dealing::kRoundRobin);
    for (int rank = 0; rank < ranks; ++rank) {
      for (int nth = 0; nth < one.tiles.most_owned(ranks); ++nth) {
        const int tile = one.tiles.owned(dealing, Rank(rank), ranks, nth);
        if (tile < one.tiles.count()) one.count_tile(tile);
      }
    }
    RC_ASSERT(all_once(one.hits));
  }));
}

TEST(TileMap, AnXcdGetsNeighbouringTiles) {
  const TileMap tiles(4, 4, {.tile_m = 1, .tile_n = 1, .swizzle = 2, .xcds = 4});
  std::vector<int> corners;
  for (const int workgroup : {1, 5, 9, 13}) {
    tiles.deal(16, workgroup, 16, [&](int tile) {
      corners.push_back(10 * tiles.corner(tile).row + tiles.corner(tile).column);
    });
  }
  EXPECT_EQ(corners, (std::vector{2, 12, 3, 13}));
}

TEST(Shares, AreEvenAndAgreeWithTheirOwners) {
  EXPECT_TRUE(rc::check([] {
    const int ranks = up_to(64);
    const int total = up_to(*rc::gen::element(100, 1 << 28));
    int next = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Share share = share_of(total, Rank(rank), ranks);
      RC_ASSERT(share.first == next && share.count >= total / ranks &&
                share.count <= divide_up(total, ranks));
      next = share.end();
      if (share.count == 0) continue;
      RC_ASSERT(owner_of(share.first, total, ranks).index() == rank);
      RC_ASSERT(owner_of(share.end() - 1, total, ranks).index() == rank);
    }
    RC_ASSERT(next == total);
  }));
}

}  // namespace
}  // namespace fenceline::kernels::detail
