// The hierarchical clocks and the shadow memory must agree with the plain reference checker.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/property/digits.h"
#include "tests/property/twin_run.h"

namespace fenceline::test {
namespace {

TEST(Reference, AgreesOnGeneratedPrograms) {
  TwinStatistics statistics;
  uint64_t programs = 0;
  EXPECT_TRUE(rc::check([&] {
    ++programs;
    run_twins(*instructions(3), statistics);
  }));
  fmt::print("{} programs: {} racing accesses, {} synchronised conflicts, {} stale loads\n",
             programs, statistics.racing, statistics.synchronized, statistics.stale);

  // Agreement would mean little if the programs never raced, or always did.
  EXPECT_GT(statistics.racing, programs);
  EXPECT_GT(statistics.synchronized, programs);
  EXPECT_GT(statistics.stale, programs / 2);
}

}  // namespace
}  // namespace fenceline::test
