// The two exchanges of a mixture of experts.
#pragma once

#include "gpu/experts.h"
#include "plan.h"

namespace fenceline::kernels {
namespace detail {

inline Recipe moe_recipe(const char* name, const Moe& moe, const Config& config, int ranks) {
  Recipe recipe(name, {moe.m, moe.n}, config, ranks);
  recipe.require_size("experts * capacity", int64_t{recipe.require_size("experts", moe.experts)} *
                                                recipe.require_size("capacity", moe.capacity));
  recipe.times_ranks("m * per_token",
                     int64_t{moe.m} * recipe.require_size("per_token", moe.per_token));
  recipe.choices = std::to_string(moe.per_token) + " of " + std::to_string(moe.experts) +
                   " experts with capacity " + std::to_string(moe.capacity);
  recipe.context.moe = moe;
  recipe.set_tiles(moe.m, moe.n);
  return recipe;
}

}  // namespace detail

// Copies each token to a row of each expert that it chooses. An expert takes them in the order of
// ranks, tokens and choices, and drops those that come after it is full.
struct Dispatch {
  Moe moe;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank rank, int ranks) const {
    using namespace detail;
    Recipe recipe = moe_recipe("dispatch", moe, config, ranks);
    const int hosted = recipe.split("experts", moe.experts, rank).count;
    recipe.takes = "DispatchOperands";
    recipe.operands = {{moe.m, moe.n},
                       {moe.m, moe.per_token},
                       {hosted * moe.capacity, moe.n, true},
                       {1, hosted},
                       {moe.m, moe.per_token}};
    recipe.stages = {stage(route_tokens<T>), stage(send_tokens<T>)};
    recipe.comm_tiles = std::max(recipe.comm_tiles, moe.experts);
    recipe.set_scratch(1, moe.experts, sizeof(int));
    return recipe;
  }
};

// Gives each token the weighted sum of its experts' rows. A dropped choice adds nothing.
struct Combine {
  Moe moe;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank rank, int ranks) const {
    using namespace detail;
    Recipe recipe = moe_recipe("combine", moe, config, ranks);
    recipe.takes = "CombineOperands";
    recipe.operands = {
        {recipe.split("experts", moe.experts, rank).count * moe.capacity, moe.n, true},
        {moe.m, moe.per_token},
        {moe.m, moe.per_token},
        {moe.m, moe.n}};
    recipe.stages = {stage(combine_tokens<T>)};
    return recipe;
  }
};

}  // namespace fenceline::kernels
