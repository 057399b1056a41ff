// Collectives that sum every rank's (m, n) input.
#pragma once

#include "gpu/all_reduce.h"
#include "gpu/packets.h"
#include "gpu/reduce_scatter.h"
#include "gpu/rms_norm.h"
#include "plan.h"

namespace fenceline::kernels {

struct ReduceScatter {
  enum class Variant {
    kRows,   // As RCCL's: the output is the rank's share_of the rows.
    kTiles,  // As Iris's: the output is (m, n), and only the rank's run of tiles is written.
    kTilesRoundRobin  // Likewise, but tile t belongs to rank t mod W.
  };

  int m = 0;
  int n = 0;
  Variant variant = Variant::kRows;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank rank, int ranks) const {
    using namespace detail;
    Recipe recipe("reduce-scatter", {m, n}, config, ranks);
    recipe.choose(variant);
    recipe.a() = {m, n, true};
    if (variant == Variant::kRows) {
      recipe.output() = {recipe.split("m", m, rank).count, n};
      recipe.set_tiles(divide_up(m, ranks), n);
      recipe.stages = {stage(reduce_own_rows<T>)};
      return recipe;
    }
    recipe.output() = {m, n};
    recipe.set_tiles(m, n);
    recipe.comm_tiles = recipe.context.tiles.most_owned(ranks);
    recipe.context.dealing = variant == Variant::kTiles ? Dealing::kRuns : Dealing::kRoundRobin;
    recipe.stages = {stage(reduce_own_tiles<T>)};
    return recipe;
  }
};

// Every (m, n) output gets the sum.
struct AllReduce {
  enum class Variant { kAtomic, kSpinlock, kOneShot, kTwoShot, kRing, kLowLatency };

  int m = 0;
  int n = 0;
  Variant variant = Variant::kTwoShot;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank /*rank*/, int ranks) const {
    using namespace detail;
    Recipe recipe("all-reduce", {m, n}, config, ranks);
    recipe.choose(variant);
    recipe.set_tiles(m, n);
    recipe.a() = recipe.output() = {m, n};
    const auto use = [&](void (*kernel)(Job<T>)) { recipe.stages = {stage(kernel)}; };
    switch (variant) {
      case Variant::kAtomic:
        use(all_reduce_atomic<T>);
        recipe.output().symmetric = recipe.zeroes_output = true;
        break;
      case Variant::kSpinlock:
        use(all_reduce_spinlock<T>);
        recipe.flags = recipe.context.tiles.count();
        recipe.flags_are_locks = true;
        recipe.scratch_matrices = 1;
        break;
      case Variant::kOneShot:
        use(all_reduce_one_shot<T>);
        recipe.a().symmetric = true;
        break;
      case Variant::kTwoShot:
        use(all_reduce_two_shot<T>);
        recipe.a().symmetric = recipe.output().symmetric = true;
        recipe.comm_tiles = recipe.context.tiles.most_owned(ranks);
        break;
      case Variant::kRing:
        use(all_reduce_ring<T>);
        recipe.output().symmetric = true;
        recipe.flags = 2 * recipe.context.tiles.count();
        recipe.scratch_matrices = 1;
        break;
      case Variant::kLowLatency:
        use(all_reduce_packets<T>);
        const int packets = recipe.require_size("the number of packets", count_packets<T>(m, n));
        recipe.flags = size_t{2} * ranks * packets;
        recipe.comm_tiles = divide_up(packets, config.threads);
    }
    return recipe;
  }
};

// Adds the sum to every rank's residual. The output is each row of that, divided by the root of its
// mean square plus epsilon, times the weights.
struct AllReduceRmsNorm {
  enum class Variant { kOneShot, kTwoShot };

  int m = 0;
  int n = 0;
  Variant variant = Variant::kOneShot;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank /*rank*/, int ranks) const {
    using namespace detail;
    const bool one_shot = variant == Variant::kOneShot;
    Recipe recipe("all-reduce-rmsnorm", {m, n}, config, ranks);
    recipe.choose(variant);
    recipe.takes = "RmsNormOperands";
    recipe.operands = {{m, n, true}, {m, n}, {1, n}, {m, n}};
    recipe.stages = {stage(one_shot ? rms_norm_one_shot<T> : rms_norm_two_shot<T>)};
    recipe.comm_tiles = m;
    recipe.scratch_matrices = one_shot ? 0 : 1;
    return recipe;
  }
};

}  // namespace fenceline::kernels
