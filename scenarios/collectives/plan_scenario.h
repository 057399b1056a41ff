// The parameters that the scenarios of all plans share, and a scenario made from them.
#pragma once

#include <fenceline/kernels/plan.h>

#include "exercise.h"

namespace fenceline::scenario {

using kernels::Config;

constexpr size_t kHeapBytes = size_t{8} << 30;

// The defaults are small and ragged: no tile, no chunk and no count of ranks from 2 to 12 divides
// them.
inline const Choice kDtype{"dtype", "Type of the elements", Dtype::kFp16, {"fp16", "bf16", "fp32"}};
inline const Integer kM{"m", "Rows", 13, {1, 1 << 14}};
inline const Integer kN{"n", "Columns", 19, {1, 1 << 14}};
inline const Integer kIterations{"iterations", "Calls, back to back", 3, {1, 1000}};
inline const Choice kLaunch{
    "launch", "How calls are enqueued", Launching::kDirect, {"direct", "graph", "mixed"}};
inline const Choice kData{"data", "Inputs", Data::kAlternating, {"alternating", "exact", "random"}};
inline const Integer kGroups{"groups", "Rank r is in group r modulo this", 1, {1, kMaxRanks}};
inline const Integer kPadding{"padding", "Unused elements after each row", 0, {0, 64}};
inline const Integer kTileM{"tile-m", "Rows of a tile, or 0 to choose", 0, {0, 512}};
inline const Integer kTileN{"tile-n", "Columns of a tile, or 0 to choose", 0, {0, 512}};
inline const Integer kCommWorkgroups{
    "comm-workgroups", "Most workgroups that communicate", Config{}.comm_workgroups, {1, 1 << 16}};
inline const Integer kSwizzle{"swizzle", "Rows of tiles in a band", Config{}.swizzle, {1, 64}};
inline const Integer kXcds{"xcds", "Chiplets of a GPU", Config{}.xcds, {1, 16}};
inline const Integer kThreads{"threads", "Threads in a workgroup", 128, {1, 1024}};

using Parameters = std::vector<const Parameter*>;

template <class Body>
auto with_dtype(Dtype dtype, Body body) {
  if (dtype == Dtype::kFp16) return body(Half{});
  return dtype == Dtype::kBf16 ? body(Bfloat16{}) : body(float{});
}

inline Config config_from(const Arguments& arguments) {
  return {.comm_workgroups = arguments[kCommWorkgroups], .threads = arguments[kThreads]};
}

// For an operation that cuts (m, n) into tiles.
inline Parameters with_tiles(Parameters own) {
  own.insert(own.end(), {&kM, &kN, &kTileM, &kTileN, &kSwizzle, &kXcds});
  return own;
}

// Unless told otherwise, small matrices get small tiles, so that they have more than one.
inline Config tiled_config_from(const Arguments& arguments) {
  const auto tile_side = [](int asked, int size) {
    int side = Config{}.tile_m;
    while (side > 1 && side >= size) side /= 2;
    return asked != 0 ? asked : side;
  };
  Config config = config_from(arguments);
  config.tile_m = tile_side(arguments[kTileM], arguments[kM]);
  config.tile_n = tile_side(arguments[kTileN], arguments[kN]);
  config.swizzle = arguments[kSwizzle];
  config.xcds = arguments[kXcds];
  return config;
}

// A problem has its contents_of(problem, rank), and operands_of<T>(problem, exercise).
template <class Operation, class Problem>
struct Setup {
  Operation operation;
  Problem problem;
};

template <class T, class Operation, class Problem>
void exercise_plan(Run& run, const Group& group, const Setup<Operation, Problem>& setup,
                   const Routine& routine) {
  kernels::Plan<T> plan(group, setup.operation);
  Exercise exercise(run, routine, contents_of(setup.problem, group.rank().index()));
  const auto operands = operands_of<T>(setup.problem, exercise);
  exercise.run([&](hipStream_t stream) { plan.run(stream, operands); });
}

inline Inputs inputs_from(const Arguments& arguments, int rank) {
  const int group = rank % arguments[kGroups];
  return {arguments[kDtype], arguments[kData],
          kernels::detail::divide_up(arguments.ranks() - group, arguments[kGroups]), group};
}

inline Routine routine_from(const Arguments& arguments) {
  return {arguments[kIterations], arguments[kPadding], arguments[kLaunch], arguments[kGroups] > 1};
}

// The matrices may have half of the heap, and the plan nearly all the rest.
template <class T, class Operation, class Problem>
bool fits(const Setup<Operation, Problem>& setup, const Arguments& arguments) {
  size_t elements = 0;
  for (const Contents& one : contents_of(setup.problem, 0))
    elements += routine_from(arguments).room_for(one.extent);
  const auto recipe =
      kernels::detail::Recipes::of<T>(setup.operation, Rank(0), setup.problem.ranks);
  const size_t half = kHeapBytes / arguments.ranks_per_gpu() / 2;
  return elements * sizeof(T) * (arguments[kIterations] + 1) <= half &&
         recipe.flags * sizeof(uint64_t) + recipe.scratch_bytes() <= half / 8 * 7;
}

// `SetUp(arguments, inputs)` makes a Setup. `own` are the parameters that only it reads.
template <auto SetUp>
Definition plan_scenario(const char* name, const char* summary, Parameters own) {
  own.insert(own.end(), {&kDtype, &kIterations, &kLaunch, &kData, &kGroups, &kPadding,
                         &kCommWorkgroups, &kThreads});
  const auto refuse = [](const Arguments& arguments) {
    return with_dtype(arguments[kDtype], [&]<class T>(T) -> std::string {
      for (int rank = 0; rank < std::min(arguments[kGroups], arguments.ranks()); ++rank) {
        const auto setup = SetUp(arguments, inputs_from(arguments, rank));
        std::string objection =
            kernels::objection<T>(setup.operation, setup.problem.ranks, arguments.ranks_per_gpu());
        if (!objection.empty()) return objection;
        if (!fits<T>(setup, arguments))
          return "the plan, or the data of all iterations, does not fit in the scenario's heap";
      }
      return {};
    });
  };
  const auto body = [](Run& run) {
    const Inputs inputs = inputs_from(run, run.world.rank().index());
    const Group group = run[kGroups] > 1 ? Group(run.world, inputs.group) : Group(run.world);
    with_dtype(run[kDtype], [&]<class T>(T) {
      exercise_plan<T>(run, group, SetUp(run, inputs), routine_from(run));
    });
  };
  return {.name = name,
          .summary = summary,
          .heap_bytes = kHeapBytes,
          .parameters = own,
          .refuse = refuse,
          .body = body};
}

}  // namespace fenceline::scenario
