#include <fenceline/kernels/exchanges.h>

#include "collective.h"

namespace all_gather_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::AllGather;

const Choice kVariant{"variant", "Algorithm", AllGather{}.variant, {"push", "pull"}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  return set_up<AllGather>(arguments, inputs, Collective::kAllGather, kVariant);
}

const Scenario kScenario(collective_scenario<from>("all-gather",
                                                   "(M,N) from every rank to (W*M,N) on every rank",
                                                   {&kVariant}));

}  // namespace all_gather_scenario
