#include <fenceline/kernels/gemms.h>

#include "collective.h"

namespace gemm_all_reduce_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::GemmAllReduce;

const Choice kVariant{
    "variant", "Algorithm", GemmAllReduce{}.variant, {"atomic", "one-shot", "ring"}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  return set_up<GemmAllReduce>(arguments, inputs, Collective::kGemmAllReduce, kVariant);
}

const Scenario kScenario(collective_scenario<from>(
    "gemm-all-reduce", "K is split across ranks, and each gets the whole product", {&kVariant}));

}  // namespace gemm_all_reduce_scenario
