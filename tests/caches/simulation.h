// Runs a protocol on gfx942's queues and caches in every way that they allow. It is the judge's
// oracle, and shares nothing with it: it has values and copies, and no clocks.
#pragma once

#include <bitset>

#include "tests/caches/protocol.h"

namespace fenceline::test {

struct Failures {
  // Words of which a load gets, or the end leaves, another value than the protocol intends.
  std::bitset<Protocol::kWords> wrong;
  // Flags that a poll does not see unless a cache happens to evict a line.
  std::bitset<Protocol::kWords> hung;
};

// Over all placements of workgroups, orders of steps and evictions.
Failures simulate_caches(const Protocol& protocol);

}  // namespace fenceline::test
