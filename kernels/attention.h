// Attention over a cache that is spread across the ranks.
#pragma once

#include "gpu/flash_decode.h"
#include "plan.h"

namespace fenceline::kernels {

// Every rank gets softmax(scale * query . keys) . values, over all ranks' positions of a sequence.
struct FlashDecode {
  Attention attention;
  Config config = {};

 private:
  friend detail::Recipes;

  template <class T>
  detail::Recipe recipe(Rank /*rank*/, int ranks) const {
    using namespace detail;
    using std::to_string;
    Recipe recipe("flash-decode", {}, config, ranks);
    const auto size = [&](const char* what, int64_t value) -> int64_t {
      return recipe.require_size(what, value);
    };
    const auto& [sequences, heads, kv_heads, head_size, pages, page_size, per_sequence, splits] =
        attention;
    if (size("heads", heads) % size("kv_heads", kv_heads) != 0)
      recipe.refuse("heads is " + to_string(heads) + ", and must be a multiple of kv_heads");
    size("heads * head_size", heads * size("head_size", head_size));
    size("pages * page_size", size("pages", pages) * size("page_size", page_size));
    size("pages_per_sequence * page_size", size("pages_per_sequence", per_sequence) * page_size);
    const int64_t queries = size("sequences * heads", size("sequences", sequences) * heads);
    const int partials =
        recipe.times_ranks("sequences * heads * splits", queries * size("splits", splits));

    // Each rank's cache is its own affair.
    recipe.choices = to_string(heads) + " heads on " + to_string(kv_heads) + ", in " +
                     to_string(splits) + " splits";
    Context& context = recipe.context;
    context.m = sequences;
    context.n = heads * head_size;
    context.attention = attention;
    context.signals_in_call = ranks * splits;
    const Operand cache{pages * page_size, kv_heads * head_size};
    recipe.takes = "FlashDecodeOperands";
    recipe.operands = {{sequences, context.n},    cache,          cache,
                       {sequences, per_sequence}, {1, sequences}, {sequences, context.n}};
    recipe.stages = {stage(flash_decode<T>)};
    recipe.comm_tiles = partials / ranks;
    recipe.flags = queries;
    recipe.set_scratch(partials, head_size + Partial::kExtraColumns, sizeof(float));
    return recipe;
  }
};

}  // namespace fenceline::kernels
