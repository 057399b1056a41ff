// A check that reaches a limit is inconclusive, and names the flag that raises it.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

class Limits : public testing::Test {
 protected:
  static const Workspace& workspace() {
    static const Workspace kWorkspace;
    return kWorkspace;
  }

  static const std::string& program() {
    static const std::string kProgram = workspace().build(source_path("tests/programs/limits.hip"));
    return kProgram;
  }

  // The cap is in KiB of address space.
  static Outcome check(const std::string& words, const std::string& cap = "unlimited") {
    Words command{"bash",
                  "-c",
                  "ulimit -v " + cap + R"(; exec "$0" "$@")",
                  FENCELINE_PROGRAM,
                  "check",
                  "--json",
                  "report.json",
                  program()};
    std::ranges::copy(split_words(words), std::back_inserter(command));
    return workspace().run(command);
  }

  static void expect_limit(const Outcome& outcome, const std::string& flag) {
    ASSERT_EQ(outcome.status, 3) << outcome.out.substr(0, 2000) << outcome.err;
    ASSERT_EQ(outcome.report["findings"].size(), 1);
    EXPECT_EQ(outcome.report["findings"][0]["kind"], "limit");
    EXPECT_THAT(outcome.report["findings"][0]["message"].get<std::string>(),
                testing::HasSubstr(flag));
  }
};

TEST_F(Limits, EachNamesItsFlag) {
  for (const std::string words :
       {"--max-iterations 1000 -- endless_kernel", "--max-threads 1000 -- endless_launches",
        "--max-memory 50 -- hoards_host_memory", "--max-memory 100 -- hoards_in_a_thread",
        "--max-output 1 -- endless_output", "--max-seconds 1 -- endless_launches",
        "--time-limit 1 -- endless_launches",
        "--time-limit 1 --schedules 1000000 -- huge_allocation"}) {
    SCOPED_TRACE(words);
    expect_limit(check(words), split_words(words).front());
  }
}

TEST_F(Limits, LockedStreamsHoldUpNeitherTheOutputNorTheReport) {
  const std::string name = "fails_while_streams_are_locked";
  EXPECT_THAT(check("--max-seconds 1 -- " + name).out, testing::StartsWith("last words"));
  const Outcome alone = workspace().run({"timeout", "60", "./" + program(), name});
  EXPECT_EQ(alone.out, "last words");
  EXPECT_THAT(alone.err, testing::HasSubstr("the program aborted"));
}

TEST_F(Limits, HoldUnderAMemoryCap) {
  const std::string cap = "600000";
  expect_limit(check("--max-iterations 100000 -- endless_kernel", cap), "--max-iterations");
  expect_limit(check("--max-iterations 100000 -- endless_count_on_the_host", cap),
               "--max-iterations");
  expect_limit(check("-- huge_grid", cap), "--max-threads");
  expect_limit(check("-- hoards_host_memory", cap), "--max-memory");
  expect_limit(check("-- hoards_commands", cap), "--max-memory");
  expect_limit(check("--max-memory 0 -- hoards_commands", cap), "refused a schedule more memory");
  EXPECT_EQ(check("--jobs 2 -- huge_allocation", cap).status, 0);
}

}  // namespace
}  // namespace fenceline::test
