// Collectives that move data unchanged. W is the number of ranks.
#pragma once

#include "gpu/all_to_all_v.h"
#include "gpu/exchange.h"
#include "plan.h"

namespace fenceline::kernels {
namespace detail {

// Whether ranks write to their peers' outputs, or read their peers' inputs.
enum class Direction { kPush, kPull };

template <class T>
Recipe exchange_recipe(const char* name, int m, int n, Direction direction, const Config& config,
                       int ranks) {
  const bool push = direction == Direction::kPush;
  Recipe recipe(name, {m, n}, config, ranks);
  recipe.choose(direction);
  recipe.set_tiles(m, n);
  recipe.a() = {m, n, !push};
  recipe.output() = {m, n, push};
  recipe.stages = {stage(push ? exchange<T, true> : exchange<T, false>)};
  return recipe;
}

}  // namespace detail

// (m, n) to (W * m, n). Rank r's input becomes rows r * m onward of every output.
struct AllGather {
  using Variant = detail::Direction;

  int m = 0;
  int n = 0;
  Variant variant = Variant::kPush;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank /*rank*/, int ranks) const {
    detail::Recipe recipe = detail::exchange_recipe<T>("all-gather", m, n, variant, config, ranks);
    recipe.output().rows = recipe.times_ranks("m", m);
    recipe.context.route = {.destination_rows = m};
    return recipe;
  }
};

// (m, W * n) to the same. Column block j of rank r's input becomes block r of rank j's output.
struct AllToAll {
  using Variant = detail::Direction;

  int m = 0;
  int n = 0;
  Variant variant = Variant::kPush;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank /*rank*/, int ranks) const {
    detail::Recipe recipe = detail::exchange_recipe<T>("all-to-all", m, n, variant, config, ranks);
    recipe.a().columns = recipe.output().columns = recipe.times_ranks("n", n);
    recipe.context.route = {.source_columns = n, .destination_columns = n};
    return recipe;
  }
};

// Each rank sends each rank as many rows of its (m, n) input as its counts on the GPU say.
struct AllToAllV {
  using Variant = detail::Direction;

  int m = 0;
  int n = 0;
  Variant variant = Variant::kPush;
  Config config = {};
  int capacity = 0;  // Rows of the output. 0 for W * m, which any counts fit.

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank /*rank*/, int ranks) const {
    using namespace detail;
    const bool push = variant == Variant::kPush;
    Recipe recipe("all-to-all-v", {m, n}, config, ranks);
    const int most = recipe.times_ranks("m", m);
    const int rows = capacity == 0 ? most : recipe.require_size("capacity", capacity);
    recipe.choose(variant);
    recipe.choices += " with capacity " + std::to_string(rows);
    recipe.set_tiles(push ? m : rows, n);
    recipe.takes = "AllToAllVOperands";
    recipe.operands = {{m, n, !push}, {1, ranks, true}, {rows, n, push}, {1, ranks}};
    recipe.stages = {stage(push ? all_to_all_v<T, true> : all_to_all_v<T, false>)};
    return recipe;
  }
};

// The root's (m, n) input becomes every output. The other inputs are not read.
struct Broadcast {
  using Variant = detail::Direction;

  int m = 0;
  int n = 0;
  Variant variant = Variant::kPull;
  Config config = {};
  Rank root = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank /*rank*/, int ranks) const {
    detail::Recipe recipe = detail::exchange_recipe<T>("broadcast", m, n, variant, config, ranks);
    const std::string sender = "rank " + std::to_string(root.index());
    if (root.index() < 0 || root.index() >= ranks)
      recipe.refuse("there is no " + sender + " to be its root");
    recipe.choices += " from " + sender;
    recipe.context.route = {.only_sender = root.index()};
    return recipe;
  }
};

}  // namespace fenceline::kernels
