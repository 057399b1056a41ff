// The parameters that all collectives' scenarios share, and a scenario made from them.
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
inline const Integer kK{"k", "Terms in each product", 29, {1, 1 << 14}};
inline const Integer kIterations{"iterations", "Calls, back to back", 3, {1, 1000}};
inline const Choice kLaunch{
    "launch", "How calls are enqueued", Launching::kDirect, {"direct", "graph", "mixed"}};
inline const Choice kData{"data", "Inputs", Data::kAlternating, {"alternating", "exact", "random"}};
inline const Integer kPadding{"padding", "Unused elements after each row", 0, {0, 64}};
inline const Integer kTileM{"tile-m", "Rows of a tile, or 0 to choose", 0, {0, 512}};
inline const Integer kTileN{"tile-n", "Columns of a tile, or 0 to choose", 0, {0, 512}};
inline const Integer kTileK{"tile-k", "Terms in a slice", Config{}.tile_k, {1, 512}};
inline const Integer kCommWorkgroups{
    "comm-workgroups", "Most workgroups that communicate", Config{}.comm_workgroups, {1, 1 << 16}};
inline const Integer kGemmWorkgroups{
    "gemm-workgroups", "Workgroups that multiply, or 0 to choose", 0, {0, 1 << 16}};
inline const Integer kSwizzle{"swizzle", "Rows of tiles in a band", Config{}.swizzle, {1, 64}};
inline const Integer kXcds{"xcds", "Chiplets of a GPU", Config{}.xcds, {1, 16}};
inline const Integer kThreads{"threads", "Threads in a workgroup", 128, {1, 1024}};

template <class Body>
auto with_dtype(Dtype dtype, Body body) {
  if (dtype == Dtype::kFp16) return body(Half{});
  return dtype == Dtype::kBf16 ? body(Bfloat16{}) : body(float{});
}

template <class Operation>
constexpr bool kMultiplies = requires(Operation operation) { operation.k; };

// Unless told otherwise, small matrices get small tiles, so that they have more than one.
inline int tile_side(int asked, int size) {
  int side = Config{}.tile_m;
  while (side > 1 && side >= size) side /= 2;
  return asked != 0 ? asked : side;
}

template <class Operation>
struct Setup {
  Operation operation;
  Problem problem;
};

template <class Operation>
Setup<Operation> set_up(const Arguments& arguments, Collective collective,
                        const Choice<typename Operation::Variant>& variant) {
  Operation operation{.m = arguments[kM],
                      .n = arguments[kN],
                      .variant = arguments[variant],
                      .config = {.tile_m = tile_side(arguments[kTileM], arguments[kM]),
                                 .tile_n = tile_side(arguments[kTileN], arguments[kN]),
                                 .comm_workgroups = arguments[kCommWorkgroups],
                                 .swizzle = arguments[kSwizzle],
                                 .xcds = arguments[kXcds],
                                 .threads = arguments[kThreads]}};
  Problem problem{collective,        arguments[kDtype], arguments[kData],
                  arguments.ranks(), operation.m,       operation.n};
  if constexpr (kMultiplies<Operation>) {
    problem.k = operation.k = arguments[kK];
    operation.config.tile_k = arguments[kTileK];
    operation.config.gemm_workgroups = arguments[kGemmWorkgroups];
  }
  if constexpr (requires { Operation::Variant::kAtomic; }) {
    problem.sums_in_dtype = operation.variant == Operation::Variant::kAtomic;
  }
  problem.config = operation.config;
  return {operation, problem};
}

// `SetUp` makes a Setup from the arguments. `own` are the parameters that only it reads.
template <auto SetUp>
Definition collective_scenario(const char* name, const char* summary,
                               std::vector<const Parameter*> own) {
  constexpr bool kGemm = kMultiplies<decltype(SetUp(std::declval<Arguments>()).operation)>;
  own.insert(own.end(), {&kDtype, &kM, &kN});
  if (kGemm) own.insert(own.end(), {&kK, &kTileK, &kGemmWorkgroups});
  own.insert(own.end(), {&kIterations, &kLaunch, &kData, &kPadding, &kTileM, &kTileN,
                         &kCommWorkgroups, &kSwizzle, &kXcds, &kThreads});

  const auto refuse = [](const Arguments& arguments) {
    return with_dtype(arguments[kDtype], [&]<class T>(T) {
      const auto setup = SetUp(arguments);
      const std::string objection = kernels::objection<T>(setup.operation, arguments.ranks());
      // The other half of the heap is for the plan's scratch.
      const bool fits =
          bytes_to_exercise<T>(setup.problem, arguments[kIterations], arguments[kPadding]) <=
          kHeapBytes / ranks_per_gpu(arguments.ranks()) / 2;
      return !objection.empty() || fits
                 ? objection
                 : "the data of all iterations does not fit in the scenario's heap";
    });
  };
  const auto body = [](Run& run) {
    with_dtype(run[kDtype], [&]<class T>(T) {
      const auto setup = SetUp(run);
      kernels::Plan<T> plan(run.world, setup.operation);
      exercise<T>(run, setup.problem, {run[kIterations], run[kPadding], run[kLaunch]},
                  [&](hipStream_t stream, Tile<T> a, Tile<T> b, Tile<T> output) {
                    plan.run(stream, a, b, output);
                  });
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
