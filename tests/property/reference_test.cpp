// The hierarchical clocks and the shadow memory must agree with the plain reference checker.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/property/twin_run.h"

namespace fenceline::test {
namespace {

TEST(Reference, AgreesOnGeneratedPrograms) {
  TwinStatistics statistics;
  uint64_t programs = 0;
  const auto instructions = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>());
  EXPECT_TRUE(rc::check([&] {
    ++programs;
    run_twins(*rc::gen::scale(3, rc::gen::container<std::vector<uint64_t>>(instructions)),
              statistics);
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
