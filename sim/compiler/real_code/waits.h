// Which accesses in the GPU's code have finished before others can learn of them.
#pragma once

#include "sim/compiler/real_code/graph.h"

namespace fenceline::compiler {

// For each node, as RealCode has them.
struct Awaited {
  std::vector<bool> before_signals;
  std::vector<bool> before_stores;
  std::vector<bool> at_once;
};

Awaited find_awaited(const Graph& gpu);

}  // namespace fenceline::compiler
