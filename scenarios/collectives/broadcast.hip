#include <fenceline/kernels/exchanges.h>

#include "collective.h"

namespace broadcast_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::Broadcast;

const Choice kVariant{"variant", "Algorithm", Broadcast{}.variant, {"push", "pull"}};
const Integer kRoot{"root", "The sender, modulo the number of ranks", 1, {0, kMaxRanks - 1}};

auto from(const Arguments& arguments, const Inputs& inputs) {
  Setup setup = set_up<Broadcast>(arguments, inputs, Collective::kBroadcast, kVariant);
  setup.problem.root = arguments[kRoot] % inputs.ranks;
  setup.operation.root = Rank(setup.problem.root);
  return setup;
}

const Scenario kScenario(collective_scenario<from>("broadcast", "(M,N) from one rank to all",
                                                   {&kVariant, &kRoot}));

}  // namespace broadcast_scenario
