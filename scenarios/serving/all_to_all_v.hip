#include <fenceline/kernels/exchanges.h>

#include "operands.h"

namespace all_to_all_v_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::AllToAllV;

const Choice kVariant{"variant", "Algorithm", AllToAllV{}.variant, {"push", "pull"}};

// The output is just large enough.
Setup<AllToAllV, UnevenExchange> from(const Arguments& arguments, const Inputs& inputs) {
  UnevenExchange problem{inputs, arguments[kM], arguments[kN]};
  problem.capacity = problem.most_received(arguments[kIterations]);
  return {
      {problem.m, problem.n, arguments[kVariant], tiled_config_from(arguments), problem.capacity},
      problem};
}

const Scenario kScenario(
    plan_scenario<from>("all-to-all-v", "Ranks exchange as many rows as counts on their GPUs say",
                        with_tiles({&kVariant})));

}  // namespace all_to_all_v_scenario
