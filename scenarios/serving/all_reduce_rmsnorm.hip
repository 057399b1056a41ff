#include <fenceline/kernels/reductions.h>

#include "operands.h"

namespace all_reduce_rmsnorm_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::AllReduceRmsNorm;

const Choice kVariant{"variant", "Algorithm", AllReduceRmsNorm{}.variant, {"one-shot", "two-shot"}};

Setup<AllReduceRmsNorm, Normalizing> from(const Arguments& arguments, const Inputs& inputs) {
  return {{arguments[kM], arguments[kN], arguments[kVariant], config_from(arguments)},
          {inputs, arguments[kM], arguments[kN]}};
}

const Scenario kScenario(plan_scenario<from>(
    "all-reduce-rmsnorm", "Every rank adds the sum to its residual, and normalises that",
    {&kVariant, &kM, &kN}));

}  // namespace all_reduce_rmsnorm_scenario
