// The collectives as a user's program calls them.
#include <fenceline/kernels/gemms.h>
#include <fenceline/kernels/reductions.h>

#include <atomic>

#include "worlds.h"

using namespace fenceline::kernels;

constexpr AllReduce kSum{
    .m = 4, .n = 6, .variant = AllReduce::Variant::kOneShot, .config = {.threads = 64}};

Tile<float> matrix(float* data, int rows = kSum.m) { return {data, rows, kSum.n}; }

float* on_gpu(size_t count) {
  float* memory = nullptr;
  check(hipMalloc(&memory, count * sizeof(float)));
  return memory;
}

// Each plan's output is the next one's input, on the null stream.
CASE(different_plans_back_to_back, "clean") {
  with_ranks(3, [](World& world) {
    Plan<float> one_shot(world, kSum);
    Plan<float> ring(world, AllReduce{kSum.m, kSum.n, AllReduce::Variant::kRing, kSum.config});
    float* x = world.full<float>(24, 1);
    float* y = world.empty<float>(24);
    for (int round = 0; round < 2; ++round) {
      one_shot.run(nullptr, matrix(x), matrix(y));
      ring.run(nullptr, matrix(y), matrix(x));
    }
    assert(world.read(x, 24) == std::vector<float>(24, 81));
    one_shot.free();
    assert(fails_with("its plan has been freed",
                      [&] { one_shot.run(nullptr, matrix(x), matrix(y)); }));
  });
}

CASE(only_what_peers_touch_is_symmetric, "clean") {
  with_ranks(2, [](World& world) {
    Plan<float> plan(
        world, GemmReduceScatter{4, 6, 12, GemmReduceScatter::Variant::kTwoStream, kSum.config});
    float* a = on_gpu(24);
    float* b = on_gpu(36);
    float* c = on_gpu(12);
    world.write(a, std::vector<float>(24, 2));
    world.write(b, std::vector<float>(36, 3));
    plan.run(world.stream(), matrix(a), matrix(b, 6), matrix(c, 2));
    assert(world.read(c, 12) == std::vector<float>(12, 72));
  });
}

CASE(bad_matrices_are_refused, "clean --schedules 2") {
  with_ranks(2, [](World& world) {
    Plan<float> plan(world, kSum);
    float* x = world.zeros<float>(48);
    const auto fails = [&](const char* words, Tile<float> input, Tile<float> output) {
      return fails_with(words, [&] { plan.run(nullptr, input, output); });
    };
    assert(fails("is 3 x 6, and rank", matrix(x, 3), matrix(x + 24)));
    assert(fails("overlaps the input", matrix(x), matrix(x + 23)));
    assert(fails("is not in the symmetric heap", matrix(on_gpu(24)), matrix(x)));
    assert(fails("is null", matrix(x), matrix(nullptr)));
    assert(fails("stride below its width", {x, 4, 6, 5}, matrix(x + 24)));
    plan.run(nullptr, matrix(x), matrix(x + 24));
  });
}

CASE(bad_plans_are_refused, "clean --schedules 2") {
  run_world({.ranks = 2, .heap_bytes = 4096}, [](World& world) {
    const auto fails = [&](const char* words, AllReduce operation) {
      return fails_with(words, [&] { Plan<float>(world, operation); });
    };
    const int rank = world.rank().index();
    assert(fails("m is 0, and must be from 1", {0, 4}));
    assert(fails("threads is 2000", {4, 4, {}, {.threads = 2000}}));
    assert(fails("different collective calls", {4, 4 + rank}));
    assert(fails("different collective calls", {4, 4, static_cast<AllReduce::Variant>(rank)}));
    assert(fails("different collective calls", {4, 4, {}, {.swizzle = 1 + rank}}));
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
    assert(fails("has no variant 9", {4, 4, static_cast<AllReduce::Variant>(9)}));
    assert(objection<float>(kSum, 0).find("number of ranks is 0") != std::string::npos);
    assert(fails("no room", {100, 100, AllReduce::Variant::kRing}));
    world.empty<char>(4096);
  });
}

CASE(ranks_pass_different_matrices, "clean --schedules 11") {
  for (const bool other_place : {false, true}) {
    std::atomic<int> refused = 0;
    with_ranks(2, [&](World& world) {
      Plan<float> plan(world, kSum);
      float* x = world.zeros<float>(64);
      float* y = world.empty<float>(24);
      if (world.rank() == Rank(0)) plan.run(world.stream(), matrix(x), matrix(y));
      world.agree("lets rank 0 go first");
      if (world.rank() == Rank(0)) return;
      const Tile<float> other = other_place ? matrix(x + 24) : Tile(x, 4, 6, 7);
      refused +=
          fails_with("than on another rank", [&] { plan.run(world.stream(), other, matrix(y)); });
      plan.run(world.stream(), matrix(x), matrix(y));
    });
    assert(refused == 1);
  }
}

CASE(input_written_by_another_stream, "race") {
  with_ranks(2, [](World& world) {
    Plan<float> plan(world, kSum);
    float* x = world.zeros<float>(24);
    float* y = world.empty<float>(24);
    check(hipMemsetAsync(x, 0, 4, world.stream(1)));  // <- input_written_by_another_stream
    plan.run(world.stream(0), matrix(x), matrix(y));  // <- input_written_by_another_stream
  });
}

CASE(one_rank_makes_one_call_more, "deadlock") {
  with_ranks(2, [](World& world) {
    Plan<float> plan(world, kSum);
    float* x = world.zeros<float>(48);
    for (int call = 0; call <= world.rank().index(); ++call)
      plan.run(nullptr, matrix(x), matrix(x + 24));
  });
}

// Five ranks, as groups of three and two, and then of two, two and one. Rank r has 2^r.
void sum_in_groups(World& world) {
  const int own = world.rank().index();
  const Group tensors(world, own / 3);
  const Group experts(world, own % 3);
  Plan<float> first(
      tensors,
      AllReduce{kSum.m, kSum.n, own < 3 ? AllReduce::Variant::kRing : kSum.variant, kSum.config});
  Plan<float> second(experts, kSum);
  float* x = world.full<float>(24, static_cast<float>(1 << own));
  float* y = world.empty<float>(24);
  first.run(world.stream(), matrix(x), matrix(y));
  assert(world.read(y, 24) == std::vector<float>(24, own < 3 ? 7 : 24));
  second.run(world.stream(), matrix(y), matrix(x));
  assert(world.read(x, 24) == std::vector<float>(24, own == 2 ? 7 : 31));
  assert(experts.rank_in_world(experts.rank()) == world.rank());
  tensors.free();
  // One group's calls are no business of another's.
  if (own < 3) first.run(world.stream(), matrix(x), matrix(y));
  first.free();
}

CASE(groups_of_threads, "clean --schedules 11") { with_ranks(5, sum_in_groups); }
CASE(groups_of_processes, "clean -n 5 --schedules 3") { join_world({}, sum_in_groups); }

CASE(one_group_cannot_plan, "clean --schedules 3") {
  with_ranks(5, [](World& world) {
    const int own = world.rank().index();
    const Group group(world, own / 3);
    assert(
        fails_with("too few to split among 3", [&] { Plan<float>(group, ReduceScatter{2, 3}); }));
    assert(fails_with("different collective calls",
                      [&] { Plan<float>(group, AllReduce{1 + own / 4, 3}); }));
    (void)shmem::Barrier(group, group.size());
  });
}

CASE(a_process_that_sees_one_gpu_has_all_of_it, "clean -n 2 --compute-units 2 --schedules 1") {
  setenv("HIP_VISIBLE_DEVICES", std::getenv("RANK"), 1);
  join_world({}, [](World& world) {
    // Each of these workgroups takes all of a compute unit's LDS.
    constexpr Config kLarge{.tile_m = 128, .tile_n = 128, .tile_k = 64, .gemm_workgroups = 2};
    Plan<float>(world, GemmAllReduce{.m = 8, .n = 8, .k = 8, .config = kLarge});
  });
}

CASE(processes_pass_different_matrices, "clean -n 2 --schedules 3") {
  join_world({}, [](World& world) {
    Plan<float> plan(world, kSum);
    const std::array inputs{world.zeros<float>(24), world.zeros<float>(24)};
    float* output = world.empty<float>(24);
    if (world.rank() == Rank(0)) plan.run(world.stream(), matrix(inputs[0]), matrix(output));
    world.agree("has let rank 0 go first");
    if (world.rank() == Rank(0)) return;
    assert(fails_with("another place in the heap",
                      [&] { plan.run(world.stream(), matrix(inputs[1]), matrix(output)); }));
    plan.run(world.stream(), matrix(inputs[0]), matrix(output));
  });
}
