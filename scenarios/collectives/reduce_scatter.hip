#include <fenceline/kernels/reductions.h>

#include "collective.h"

namespace reduce_scatter_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::ReduceScatter;

const Choice kVariant{
    "variant", "Algorithm", ReduceScatter{}.variant, {"rows", "tiles", "tiles-round-robin"}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  Setup setup = set_up<ReduceScatter>(arguments, inputs, Collective::kReduceScatter, kVariant);
  using fenceline::kernels::detail::Dealing;
  using enum ReduceScatter::Variant;
  if (arguments[kVariant] == kTiles) setup.problem.dealing = Dealing::kRuns;
  if (arguments[kVariant] == kTilesRoundRobin) setup.problem.dealing = Dealing::kRoundRobin;
  return setup;
}

const Scenario kScenario(collective_scenario<from>(
    "reduce-scatter", "Each rank gets its rows, or its tiles, of the sum", {&kVariant}));

}  // namespace reduce_scatter_scenario
