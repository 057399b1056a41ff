#include <fenceline/kernels/experts.h>

#include "operands.h"

namespace experts_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::Combine;
using fenceline::kernels::Dispatch;

// A place must be a number that a float holds.
const Integer kExperts{"experts", "On all ranks together", 11, {1, 1 << 10}};
const Integer kCapacity{
    "capacity", "The most tokens that an expert takes, or 0 for the mean", 0, {0, 1 << 14}};
const Integer kPerToken{"per-token", "Experts that a token chooses", 3, {1, 16}};

template <class Operation, class Problem>
Setup<Operation, Problem> from(const Arguments& arguments, const Inputs& inputs) {
  fenceline::kernels::Moe moe{arguments[kM], arguments[kN], arguments[kExperts],
                              arguments[kPerToken], arguments[kCapacity]};
  if (moe.capacity == 0)
    moe.capacity =
        std::clamp(moe.m * moe.per_token * inputs.ranks / moe.experts, 1, kCapacity.most);
  return {{moe, tiled_config_from(arguments)}, {{inputs, moe}}};
}

const Scenario kDispatch(plan_scenario<from<Dispatch, Dispatching>>(
    "dispatch", "Tokens go to the experts that they choose, until those are full",
    with_tiles({&kExperts, &kPerToken, &kCapacity})));

const Scenario kCombine(plan_scenario<from<Combine, Combining>>(
    "combine", "Each token gets the weighted sum of its experts' results",
    with_tiles({&kExperts, &kPerToken, &kCapacity})));

}  // namespace experts_scenario
