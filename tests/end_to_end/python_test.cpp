// Checks of the scripts in tests/python. A line that ends in "# <- KIND/CAUSE" must be in such a
// finding, and there must be no other.
#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

class Python : public testing::Test {
 protected:
  static constexpr const char* kInterpreter = FENCELINE_BUILD_DIR "/python/bin/python3";

  void SetUp() override {
    if (!std::filesystem::exists(kInterpreter))
      GTEST_SKIP() << kSkipped << "neither micromamba nor conda has made build/python";
  }

  Outcome check(const std::string& name, const Words& more = {}) const {
    const std::string text = read_text(source_path("tests/python/" + name));
    Words arguments{work_.write("a folder/" + name, text), "--python", kInterpreter, "--schedules",
                    "3"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return work_.check(arguments);
  }

  static bool has_line(const nlohmann::json& finding, int line) {
    return std::ranges::any_of(finding["locations"], [&](const nlohmann::json& location) {
      return std::ranges::any_of(
          location["stack"], [&](const nlohmann::json& frame) { return frame["line"] == line; });
    });
  }

  static void expect_marked_findings(const std::string& name, const Outcome& outcome) {
    SCOPED_TRACE(outcome.out + outcome.err);
    constexpr std::string_view kMark = "# <- ";
    const nlohmann::json& findings = outcome.report["findings"];
    std::set<size_t> explained;
    std::istringstream lines(read_text(source_path("tests/python/" + name)));
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
      ++number;
      if (line.find(kMark) == std::string::npos) continue;
      const std::string expected = line.substr(line.find(kMark) + kMark.size());
      const auto found = std::ranges::find_if(findings, [&](const nlohmann::json& one) {
        return one.value("kind", "") + "/" + one.value("cause", "") == expected &&
               has_line(one, number);
      });
      ASSERT_NE(found, findings.end()) << line;
      explained.insert(found - findings.begin());
    }
    EXPECT_EQ(explained.size(), findings.size());
  }

  Workspace work_;
};

TEST_F(Python, TensorsStreamsGraphsAndKernelsAreRight) {
  const Outcome outcome = check("one_process.py");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, testing::HasSubstr("tensor([0, 1], device='cuda:0')"));
}

TEST_F(Python, CollectivesAreRightOnBothBackends) {
  const Outcome outcome = check("collectives.py");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, testing::HasSubstr("rank 2 is done"));
}

TEST_F(Python, FaultsOfOneProcessAreFound) {
  const Outcome outcome = check("faults.py");
  expect_marked_findings("faults.py", outcome);
  EXPECT_THAT(outcome.out, testing::AllOf(testing::HasSubstr("GPU 0's early"),
                                          testing::HasSubstr("wait_stream")));
}

TEST_F(Python, FaultsOfRanksAreFixedInTritonsWordsAndReplayed) {
  const Outcome outcome = check("faulty_ranks.py", {"-n", "2"});
  expect_marked_findings("faulty_ranks.py", outcome);
  EXPECT_THAT(outcome.out, testing::HasSubstr(R"(scope="sys")"));
  EXPECT_THAT(outcome.out, testing::HasSubstr("rerun with this change: clean"));
  ASSERT_FALSE(outcome.report["findings"].empty());
  EXPECT_EQ(work_.fenceline({"replay", outcome.report["findings"][0]["replay"]}).status, 1);
}

TEST_F(Python, AnExceptionIsAFinding) {
  const Outcome outcome = check("exception.py");
  expect_marked_findings("exception.py", outcome);
  EXPECT_THAT(outcome.out, testing::HasSubstr("Python raised AssertionError: <b> gives up"));
  EXPECT_EQ(outcome.report["findings"][0]["locations"][0]["rank"], 1);
}

TEST_F(Python, WhatIsNotModelledIsRefusedAndCannotBeCaught) {
  const Outcome outcome = check("refused.py");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, testing::HasSubstr("cannot model torch.cuda.memory_snapshot"));
}

TEST(Scripts, AMissingInterpreterIsNamed) {
  const Workspace work;
  const Outcome outcome = work.check({work.write("a.py", ""), "--python", "no-such-python"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("no-such-python"));
}

}  // namespace
}  // namespace fenceline::test
