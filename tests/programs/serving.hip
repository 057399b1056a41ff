// The operations for serving as a user's program calls them.
#include <fenceline/kernels/kernels.h>

#include "worlds.h"

using namespace fenceline::kernels;

constexpr Config kFewThreads{.threads = 4};

template <class T>
Tile<T> tile_of(World& world, int rows, int columns, const std::vector<T>& values = {}) {
  const auto value = [&](size_t i) { return i < values.size() ? values[i] : T{}; };
  return {world.generate<T>(static_cast<size_t>(rows) * columns, value), rows, columns};
}

// Expert e multiplies by e + 2.
__global__ void run_experts(Tile<float> rows, const int* counts, int first_expert) {
  const int capacity = rows.rows / static_cast<int>(gridDim.x);
  const int expert = static_cast<int>(blockIdx.x);
  for (int row = 0; row < counts[expert]; ++row)
    *rows.at(expert * capacity + row, 0) *= static_cast<float>(first_expert + expert + 2);
}

// Rank r has the tokens 10r + 1 and 10r + 2, and experts 2r and 2r + 1 with room for two each.
void replay_a_layer(World& world) {
  constexpr Moe kMoe{.m = 2, .n = 1, .experts = 4, .per_token = 2, .capacity = 2};
  const int own = world.rank().index();
  const auto first = static_cast<float>(10 * own + 1);
  Plan<float> dispatch(world, Dispatch{kMoe, kFewThreads});
  Plan<float> combine(world, Combine{kMoe, kFewThreads});
  const Tile<float> tokens = tile_of<float>(world, 2, 1, {first, first + 1});
  const Tile<int> choices = tile_of<int>(world, 2, 2);
  const Tile<float> rows(world.empty<float>(4), 4, 1);
  const Tile<int> counts = tile_of<int>(world, 1, 2);
  const Tile<int> places = tile_of<int>(world, 2, 2);
  const Tile<float> weights = tile_of<float>(world, 2, 2, {1, 100, 1, 100});
  const Tile<float> output = tile_of<float>(world, 2, 1);

  hipStream_t stream = world.stream();
  hipGraph_t graph = nullptr;
  hipGraphExec_t layer = nullptr;
  world.agree("captures");
  check(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
  dispatch.run(stream, DispatchOperands<float>{tokens, choices, rows, counts, places});
  run_experts<<<2, 1, 0, stream>>>(rows, counts.data, 2 * own);
  combine.run(stream, CombineOperands<float>{rows, places, weights, output});
  check(hipStreamEndCapture(stream, &graph));
  check(hipGraphInstantiate(&layer, graph, nullptr, nullptr, 0));
  world.agree("has captured");

  const auto result_of = [&](const std::vector<int>& chosen) {
    world.write(choices.data, chosen);
    check(hipGraphLaunch(layer, stream));
    return world.read(output.data, 2);
  };
  // Rank 0 fills expert 3, so rank 1's choices of it are dropped.
  assert(result_of({3, 0, 3, -1}) ==
         (own == 0 ? std::vector<float>{205, 10} : std::vector<float>{2200, 0}));
  assert(result_of({-1, -1, 1, 2}) == (std::vector<float>{0, 403 * (first + 1)}));
}

CASE(a_layer_of_experts_in_threads, "clean --schedules 11") { with_ranks(2, replay_a_layer); }
CASE(a_layer_of_experts_in_processes, "clean -n 2 --schedules 2") {
  join_world({}, replay_a_layer);
}

// One rank has a page of two positions, and the other two pages of one. The key of 1 doubles the
// weight of its value.
CASE(caches_of_different_shapes, "clean --schedules 11") {
  with_ranks(2, [](World& world) {
    const int pages = 1 + world.rank().index();
    Plan<float> plan(world, FlashDecode{{1, 1, 1, 1, pages, 2 / pages, pages}, kFewThreads});
    const Tile<float> output = tile_of<float>(world, 1, 1);
    const bool is_first = pages == 1;
    plan.run(
        world.stream(),
        FlashDecodeOperands<float>{
            .queries = tile_of<float>(world, 1, 1, {1}),
            .keys = tile_of<float>(world, 2, 1, {0, 1}),
            .values = tile_of<float>(world, 2, 1, {is_first ? 5.0F : 99, is_first ? 10.0F : 20}),
            .page_table = tile_of<int>(world, 1, 2, {pages - 1, -1}).part(0, 0, 1, pages),
            .lengths = tile_of<int>(world, 1, 1, {is_first ? 2 : 1}),
            .output = output,
            .scale = std::log(2.0F)});
    assert(std::abs(world.read(output.data, 1)[0] - 13) < 1e-5);
  });
}

// Before they are rounded, the others are so much larger that the first would come out as 254.
CASE(the_norm_is_of_the_residual_as_stored, "clean --schedules 1") {
  with_ranks(1, [](World& world) {
    const auto row = [&](float first, float others) {
      return Tile(world.generate<Bfloat16>(8, [&](size_t i) { return i == 0 ? first : others; }), 1,
                  8);
    };
    const Tile<Bfloat16> output = row(0, 0);
    Plan<Bfloat16>(world, AllReduceRmsNorm{.m = 1, .n = 8})
        .run(nullptr,
             RmsNormOperands<Bfloat16>{row(0, 0.99F), row(256, 256), row(255, 255), output});
    assert(static_cast<float>(world.read(output.data, 1)[0]) == 255);
  });
}

CASE(bad_operands_are_refused, "clean --schedules 1") {
  with_ranks(1, [](World& world) {
    Plan<float> plan(world, AllReduceRmsNorm{.m = 2, .n = 3});
    const Tile<float> x = tile_of<float>(world, 2, 3);
    const Tile<float> y = tile_of<float>(world, 2, 3);
    const Tile<float> weights = tile_of<float>(world, 1, 3);
    const auto fails = [&](const char* words, const RmsNormOperands<float>& operands) {
      return fails_with(words, [&] { plan.run(nullptr, operands); });
    };
    assert(fails_with("needs RmsNormOperands", [&] { plan.run(nullptr, x, y); }));
    assert(fails("overlaps output", {x, y, weights, y}));
    assert(fails("is 2 x 3, and rank 0 needs 1 x 3", {x, y, x, y}));
    Plan<float> sum(world, AllReduce{2, 3});
    assert(fails_with("needs one input and the output", [&] { sum.run(nullptr, x, x, y); }));
  });
  const auto objects = [](const auto& operation, const char* words) {
    return objection<float>(operation, 2).find(words) != std::string::npos;
  };
  assert(objects(Dispatch{{1, 1, 2, 1, 0}}, "capacity is 0"));
  assert(objects(Combine{{1, 1, 1 << 20, 1, 1 << 20}}, "experts * capacity is 1099511627776"));
  assert(objects(FlashDecode{{1, 3, 2, 1, 1, 1, 1}}, "multiple of kv_heads"));
  assert(objects(AllToAllV{.m = 1, .n = 1, .capacity = -1}, "capacity is -1"));
}

// Two ranks, with inputs of 3 rows and outputs of 4.
void exchange_rows(const std::vector<int>& counts) {
  with_ranks(2, [&](World& world) {
    Plan<float> plan(world, AllToAllV{.m = 3, .n = 1, .config = kFewThreads, .capacity = 4});
    plan.run(nullptr,
             AllToAllVOperands<float>{tile_of<float>(world, 3, 1), tile_of(world, 1, 2, counts),
                                      tile_of<float>(world, 4, 1), tile_of<int>(world, 1, 2)});
  });
}

CASE(counts_that_just_fit, "clean --schedules 2") { exchange_rows({2, 1}); }
CASE(negative_count, "api-misuse/bad-count") { exchange_rows({-1, 1}); }
CASE(counts_beyond_the_input, "api-misuse/bad-count") { exchange_rows({2, 2}); }
CASE(counts_beyond_the_capacity, "api-misuse/bad-count") { exchange_rows({3, 0}); }

constexpr Moe kOneToken{1, 1, 2, 1, 1};

CASE(choice_of_no_such_expert, "api-misuse/bad-index") {
  with_ranks(1, [](World& world) {
    Plan<float>(world, Dispatch{kOneToken})
        .run(nullptr,
             DispatchOperands<float>{tile_of<float>(world, 1, 1), tile_of<int>(world, 1, 1, {2}),
                                     tile_of<float>(world, 2, 1), tile_of<int>(world, 1, 2),
                                     tile_of<int>(world, 1, 1)});
  });
}

CASE(place_beyond_the_experts, "api-misuse/bad-index") {
  with_ranks(1, [](World& world) {
    Plan<float>(world, Combine{kOneToken})
        .run(nullptr,
             CombineOperands<float>{tile_of<float>(world, 2, 1), tile_of<int>(world, 1, 1, {2}),
                                    tile_of<float>(world, 1, 1), tile_of<float>(world, 1, 1)});
  });
}

void decode_one_page(int page, int length) {
  with_ranks(1, [=](World& world) {
    const Tile<float> one = tile_of<float>(world, 1, 1);
    Plan<float>(world, FlashDecode{{1, 1, 1, 1, 1, 1, 1}, kFewThreads})
        .run(nullptr, FlashDecodeOperands<float>{one, one, one, tile_of<int>(world, 1, 1, {page}),
                                                 tile_of<int>(world, 1, 1, {length}),
                                                 tile_of<float>(world, 1, 1)});
  });
}

CASE(length_beyond_the_pages, "api-misuse/bad-count") { decode_one_page(0, 2); }
CASE(page_beyond_the_cache, "api-misuse/bad-index") { decode_one_page(1, 1); }
