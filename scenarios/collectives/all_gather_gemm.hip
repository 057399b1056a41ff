#include <fenceline/kernels/gemms.h>

#include "collective.h"

namespace all_gather_gemm_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::AllGatherGemm;

const Choice kVariant{"variant", "Algorithm", AllGatherGemm{}.variant, {"pull", "push"}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  return set_up<AllGatherGemm>(arguments, inputs, Collective::kAllGatherGemm, kVariant);
}

const Scenario kScenario(collective_scenario<from>(
    "all-gather-gemm", "A's columns are gathered from all ranks while they are multiplied",
    {&kVariant}));

}  // namespace all_gather_gemm_scenario
