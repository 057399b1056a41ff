#include <fenceline/kernels/exchanges.h>

#include "collective.h"

namespace all_to_all_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::AllToAll;

const Choice kVariant{"variant", "Algorithm", AllToAll{}.variant, {"push", "pull"}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  return set_up<AllToAll>(arguments, inputs, Collective::kAllToAll, kVariant);
}

const Scenario kScenario(collective_scenario<from>(
    "all-to-all", "Each rank sends one of its W blocks of (M,N) to each rank", {&kVariant}));

}  // namespace all_to_all_scenario
