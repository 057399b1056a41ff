// <fenceline/testing/gtest.h>, in a test program of a user's.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

using testing::HasSubstr;

TEST(UsersTests, PassAndFailWithTheReport) {
  const Workspace workspace;
  const std::string program = "./" + workspace.build(source_path("tests/gtest/assertions.hip"),
                                                     {"-lgtest", "-lgtest_main", "-lrapidcheck"});
  const auto run = [&](const std::string& filter) {
    return workspace.run(
        {"env", "RC_PARAMS=seed=1 max_success=20", program, "--gtest_filter=" + filter});
  };
  // This one only waits, so the others run meanwhile.
  const Workspace aside;
  const int slow = aside.start({(workspace.path() / program).string(), "--gtest_filter=Slow.*"});

  const Outcome passing = run("Assertions.*");
  EXPECT_EQ(passing.status, 0) << passing.out << passing.err;
  EXPECT_THAT(passing.out, HasSubstr("[  PASSED  ] 6 tests."));

  const Outcome plain = run("Failing.Plainly");
  EXPECT_EQ(plain.status, 1);
  EXPECT_THAT(plain.out, HasSubstr("slots[threadIdx.x % 64] = 1;"));
  EXPECT_EQ(plain.err, "");

  EXPECT_THAT(run("Failing.AfterSettingAVariable").out, HasSubstr("__device__ variable is in use"));

  const Outcome property = run("Failing.InAProperty");
  EXPECT_EQ(property.status, 1);
  EXPECT_THAT(property.out, HasSubstr("threads:\n65\n"));
  EXPECT_THAT(property.out, HasSubstr("error: race on"));

  EXPECT_THAT(aside.finish(slow).out, HasSubstr("[  PASSED  ] 1 test."));
}

}  // namespace
}  // namespace fenceline::test
