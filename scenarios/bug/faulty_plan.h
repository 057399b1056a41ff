// One of the library's operations, with a faulty kernel in place of its last.
#pragma once

#include <fenceline/kernels/kernels.h>

#include "../serving/operands.h"
#include "faulty_collective.h"

namespace faulty_collective {

constexpr Config kSmallGrid{
    .tile_m = 8, .tile_n = 8, .comm_workgroups = 2, .threads = kWorkgroupSize};

template <class Operation, class Operands>
struct Faulty {
  template <class T>
  Recipe recipe(Rank rank, int ranks) const {
    Recipe changed = Recipes::of<T>(operation, rank, ranks);
    changed.stages.back() = stage(kernel);
    changed.flags = std::max(changed.flags, flags);
    return changed;
  }

  Operation operation;
  void (*kernel)(JobOn<Operands>);
  size_t flags = 0;  // For a kernel that needs more than the library's.
};

inline Inputs floats_for(const Run& run) {
  return {Dtype::kFp32, Data::kAlternating, run.world.size()};
}

template <class Operation, class Operands, class Problem>
void run_faulty(Run& run, const Faulty<Operation, Operands>& faulty, const Problem& problem) {
  exercise_plan<float>(run, run.world, Setup<Faulty<Operation, Operands>, Problem>{faulty, problem},
                       {.iterations = 3});
}

// Every rank has two experts, and the busiest ones drop tokens.
inline Routing routing_for(const Run& run) {
  return {floats_for(run), {kRows, kColumns, 2 * run.world.size(), 2, kRows}};
}

}  // namespace faulty_collective
