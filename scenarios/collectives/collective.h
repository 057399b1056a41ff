// The scenario of an operation that takes one or two matrices, and gives one.
#pragma once

#include "plan_scenario.h"
#include "problem.h"

namespace fenceline::scenario {

inline const Integer kK{"k", "Terms in each product", 29, {1, 1 << 14}};
inline const Integer kTileK{"tile-k", "Terms in a slice", Config{}.tile_k, {1, 512}};
inline const Integer kGemmWorkgroups{
    "gemm-workgroups", "Workgroups that multiply, or 0 to choose", 0, {0, 1 << 16}};

template <class Operation>
constexpr bool kMultiplies = requires(Operation operation) { operation.k; };

template <class T>
kernels::detail::Operands<T> operands_of(const Problem& problem, Exercise& exercise) {
  T* input = exercise.world.empty<T>(exercise.room("input"));
  T* output = exercise.world.empty<T>(exercise.room("output"));
  kernels::detail::Operands<T> operands{
      exercise.matrix("input", input), {}, exercise.matrix("output", output)};
  if (!problem.is_gemm()) return operands;
  T* weights = exercise.world.empty<T>(exercise.room("B"));
  operands.b = exercise.matrix("B", weights);
  return operands;
}

template <class Operation>
Setup<Operation, Problem> set_up(const Arguments& arguments, const Inputs& inputs,
                                 Collective collective,
                                 const Choice<typename Operation::Variant>& variant) {
  Operation operation{.m = arguments[kM],
                      .n = arguments[kN],
                      .variant = arguments[variant],
                      .config = tiled_config_from(arguments)};
  Problem problem{inputs, collective, operation.m, operation.n};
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

template <auto SetUp>
Definition collective_scenario(const char* name, const char* summary, Parameters own) {
  if (kMultiplies<decltype(SetUp(std::declval<Arguments>(), {}).operation)>)
    own.insert(own.end(), {&kK, &kTileK, &kGemmWorkgroups});
  return plan_scenario<SetUp>(name, summary, with_tiles(own));
}

}  // namespace fenceline::scenario
