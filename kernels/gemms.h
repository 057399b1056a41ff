// Products of an (m, k) A and a (k, n) B, fused with a collective.
#pragma once

#include "gpu/all_scatter.h"
#include "gpu/gather_gemm.h"
#include "gpu/split_k.h"
#include "plan.h"

namespace fenceline::kernels {
namespace detail {

using Role = Stage::Role;

template <class Gemm>
Recipe gemm_recipe(const char* name, const Gemm& gemm, int ranks) {
  Recipe recipe(name, {gemm.m, gemm.n, gemm.k}, gemm.config, ranks);
  recipe.choose(gemm.variant);
  recipe.operands = {{gemm.m, gemm.k}, {gemm.k, gemm.n}, {gemm.m, gemm.n}};
  recipe.takes = "A, B and the output";
  return recipe;
}

// The atomic variant, or else the one that has a flag for each tile.
template <class T, class Gemm>
Recipe split_k_recipe(const char* name, const Gemm& gemm, Rank rank, int ranks) {
  Recipe recipe = gemm_recipe(name, gemm, ranks);
  recipe.a().columns = recipe.b().rows = recipe.split("k", gemm.k, rank).count;
  recipe.set_tiles(gemm.m, gemm.n);
  if (gemm.variant == Gemm::Variant::kAtomic) {
    recipe.stages = {stage(split_k_atomic<T>, Role::kMultiply)};
    recipe.output().symmetric = recipe.zeroes_output = true;
  } else {
    recipe.stages = {stage(split_k_fused<T>, Role::kMultiply)};
    recipe.flags = recipe.context.tiles.count();
    recipe.context.signals_in_call = ranks;
    recipe.scratch_matrices = 1;
  }
  return recipe;
}

}  // namespace detail

// A rank has its share_of A's columns and of B's rows, and ends with its share of the product's
// rows.
struct GemmReduceScatter {
  enum class Variant { kAtomic, kFused, kTwoStream };

  int m = 0;
  int n = 0;
  int k = 0;
  Variant variant = Variant::kFused;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank rank, int ranks) const {
    using namespace detail;
    Recipe recipe = split_k_recipe<T>("gemm-reduce-scatter", *this, rank, ranks);
    recipe.output().rows = recipe.split("m", m, rank).count;
    recipe.context.scatters_rows = true;
    if (variant == Variant::kTwoStream) {
      recipe.stages = {stage(split_k_producer<T>, Role::kMultiply), stage(split_k_consumer<T>)};
      recipe.stages_overlap = true;
    }
    return recipe;
  }
};

// A rank has its share_of A's columns and of B's rows, and ends with the whole product.
struct GemmAllReduce {
  enum class Variant { kAtomic, kOneShot, kRing };

  int m = 0;
  int n = 0;
  int k = 0;
  Variant variant = Variant::kOneShot;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank rank, int ranks) const {
    using namespace detail;
    Recipe recipe = split_k_recipe<T>("gemm-all-reduce", *this, rank, ranks);
    if (variant == Variant::kRing) {
      recipe.stages = {stage(split_k_ring<T>, Role::kMultiply)};
      recipe.output().symmetric = true;
      recipe.flags = 2 * recipe.context.tiles.count();
      recipe.context.signals_in_call = 1;
      recipe.scratch_matrices = 2;
    }
    return recipe;
  }
};

// A rank has all of A and its share_of B's columns, and ends with the whole product.
struct GemmAllScatter {
  enum class Variant { kBulkSynchronous, kFused, kProducerConsumer, kSpecialized };

  int m = 0;
  int n = 0;
  int k = 0;
  Variant variant = Variant::kFused;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank rank, int ranks) const {
    using namespace detail;
    Recipe recipe = gemm_recipe("gemm-all-scatter", *this, ranks);
    recipe.b().columns = recipe.split("n", n, rank).count;
    recipe.output().symmetric = true;
    recipe.set_tiles(m, divide_up(n, ranks));
    recipe.flags = recipe.context.tiles.count();
    switch (variant) {
      case Variant::kBulkSynchronous:
        recipe.stages = {stage(all_scatter_gemm<T>, Role::kMultiply), stage(all_scatter_send<T>)};
        break;
      case Variant::kFused: recipe.stages = {stage(all_scatter_fused<T>, Role::kMultiply)}; break;
      case Variant::kProducerConsumer:
        recipe.stages = {stage(all_scatter_producer<T>, Role::kMultiply),
                         stage(all_scatter_consumer<T>)};
        recipe.stages_overlap = true;
        break;
      case Variant::kSpecialized: recipe.stages = {stage(all_scatter_specialized<T>, Role::kBoth)};
    }
    return recipe;
  }
};

// A rank has its share_of A's columns and a whole B of its own, and ends with their product.
struct AllGatherGemm {
  enum class Variant { kPull, kPush };

  int m = 0;
  int n = 0;
  int k = 0;
  Variant variant = Variant::kPull;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank rank, int ranks) const {
    using namespace detail;
    Recipe recipe = gemm_recipe("all-gather-gemm", *this, ranks);
    recipe.a().columns = recipe.split("k", k, rank).count;
    recipe.set_tiles(m, n);
    if (variant == Variant::kPull) {
      recipe.stages = {stage(gather_gemm_pull<T>, Role::kMultiply)};
      recipe.a().symmetric = true;
      return recipe;
    }
    recipe.stages = {stage(gather_gemm_push<T>, Role::kMultiply)};
    recipe.flags = static_cast<size_t>(ranks) * recipe.context.tiles.down();
    recipe.scratch_matrices = 1;
    recipe.scratch_element = sizeof(T);
    recipe.context.scratch_columns = k;
    return recipe;
  }
};

}  // namespace fenceline::kernels
