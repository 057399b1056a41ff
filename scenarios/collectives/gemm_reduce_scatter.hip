#include <fenceline/kernels/gemms.h>

#include "collective.h"

namespace gemm_reduce_scatter_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::GemmReduceScatter;

const Choice kVariant{
    "variant", "Algorithm", GemmReduceScatter{}.variant, {"atomic", "fused", "two-stream"}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  return set_up<GemmReduceScatter>(arguments, inputs, Collective::kGemmReduceScatter, kVariant);
}

const Scenario kScenario(collective_scenario<from>(
    "gemm-reduce-scatter", "K is split across ranks, and each gets its rows of the product",
    {&kVariant}));

}  // namespace gemm_reduce_scatter_scenario
