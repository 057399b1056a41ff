// The memory of each problem's matrices.
#pragma once

#include "../collectives/plan_scenario.h"
#include "problems.h"

namespace fenceline::scenario {

template <class T>
kernels::AllToAllVOperands<T> operands_of(const UnevenExchange& /*problem*/, Exercise& exercise) {
  T* input = exercise.world.empty<T>(exercise.room("input"));
  int* send_counts = exercise.world.empty<int>(exercise.room("send_counts"));
  T* output = exercise.world.empty<T>(exercise.room("output"));
  int* receive_counts = exercise.world.empty<int>(exercise.room("receive_counts"));
  return {exercise.matrix("input", input), exercise.matrix("send_counts", send_counts),
          exercise.matrix("output", output), exercise.matrix("receive_counts", receive_counts)};
}

template <class T>
kernels::DispatchOperands<T> operands_of(const Dispatching& /*problem*/, Exercise& exercise) {
  T* tokens = exercise.world.empty<T>(exercise.room("tokens"));
  int* choices = exercise.world.empty<int>(exercise.room("choices"));
  T* expert_rows = exercise.world.empty<T>(exercise.room("expert_rows"));
  int* counts = exercise.world.empty<int>(exercise.room("counts"));
  int* places = exercise.world.empty<int>(exercise.room("places"));
  return {exercise.matrix("tokens", tokens), exercise.matrix("choices", choices),
          exercise.matrix("expert_rows", expert_rows), exercise.matrix("counts", counts),
          exercise.matrix("places", places)};
}

template <class T>
kernels::CombineOperands<T> operands_of(const Combining& /*problem*/, Exercise& exercise) {
  T* expert_rows = exercise.world.empty<T>(exercise.room("expert_rows"));
  int* places = exercise.world.empty<int>(exercise.room("places"));
  float* weights = exercise.world.empty<float>(exercise.room("weights"));
  T* output = exercise.world.empty<T>(exercise.room("output"));
  return {exercise.matrix("expert_rows", expert_rows), exercise.matrix("places", places),
          exercise.matrix("weights", weights), exercise.matrix("output", output)};
}

template <class T>
kernels::RmsNormOperands<T> operands_of(const Normalizing& /*problem*/, Exercise& exercise) {
  T* input = exercise.world.empty<T>(exercise.room("input"));
  T* residual = exercise.world.empty<T>(exercise.room("residual"));
  T* weights = exercise.world.empty<T>(exercise.room("weights"));
  T* output = exercise.world.empty<T>(exercise.room("output"));
  return {exercise.matrix("input", input), exercise.matrix("residual", residual),
          exercise.matrix("weights", weights), exercise.matrix("output", output),
          Normalizing::kEpsilon};
}

template <class T>
kernels::FlashDecodeOperands<T> operands_of(const Decoding& problem, Exercise& exercise) {
  T* queries = exercise.world.empty<T>(exercise.room("queries"));
  T* keys = exercise.world.empty<T>(exercise.room("keys"));
  T* values = exercise.world.empty<T>(exercise.room("values"));
  int* page_table = exercise.world.empty<int>(exercise.room("page_table"));
  int* lengths = exercise.world.empty<int>(exercise.room("lengths"));
  T* output = exercise.world.empty<T>(exercise.room("output"));
  return {exercise.matrix("queries", queries),
          exercise.matrix("keys", keys),
          exercise.matrix("values", values),
          exercise.matrix("page_table", page_table),
          exercise.matrix("lengths", lengths),
          exercise.matrix("output", output),
          problem.scale};
}

}  // namespace fenceline::scenario
