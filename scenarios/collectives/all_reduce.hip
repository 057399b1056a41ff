#include <fenceline/kernels/reductions.h>

#include "collective.h"

namespace all_reduce_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::AllReduce;

const Choice kVariant{"variant",
                      "Algorithm",
                      AllReduce{}.variant,
                      {"atomic", "spinlock", "one-shot", "two-shot", "ring", "low-latency"}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  return set_up<AllReduce>(arguments, inputs, Collective::kAllReduce, kVariant);
}

const Scenario kScenario(collective_scenario<from>("all-reduce", "Every rank gets the sum",
                                                   {&kVariant}));

}  // namespace all_reduce_scenario
