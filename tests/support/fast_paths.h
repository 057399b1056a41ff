// Runs one schedule of a built program with the engine's fast paths and without.
#pragma once

#include "checkers/tool/worker/protocol.h"
#include "tests/support/product.h"

namespace fenceline::test {

struct BothWays {
  RunResult plain;
  RunResult fast;
};

// The fast run uses each wherever it can, however small the program. The test fails unless the two
// have the same findings and output, and if they run to their end, the same steps and work.
BothWays expect_same_both_ways(const std::filesystem::path& program, const Words& arguments,
                               uint64_t schedule, Detail detail = Detail::kBrief);

}  // namespace fenceline::test
