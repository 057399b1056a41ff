#include <fenceline/kernels/gemms.h>

#include "collective.h"

namespace gemm_all_scatter_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::GemmAllScatter;

const Choice kVariant{"variant",
                      "Algorithm",
                      GemmAllScatter{}.variant,
                      {"bulk-synchronous", "fused", "producer-consumer", "specialized"}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  return set_up<GemmAllScatter>(arguments, inputs, Collective::kGemmAllScatter, kVariant);
}

const Scenario kScenario(collective_scenario<from>(
    "gemm-all-scatter", "Each rank computes some columns and sends them to all", {&kVariant}));

}  // namespace gemm_all_scatter_scenario
