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
  EXPECT_THAT(outcome.out, testing::HasSubstr("idx (63) value: 63"));
}

TEST_F(Python, ModulesAndBackwardPassesAreRight) {
  const Outcome outcome = check("training.py");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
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

TEST_F(Python, SuppressionsAndTheAuditWork) {
  work_.write("known.txt", "format 1\nfile=faulty_ranks.py line=15 reason=known\n");
  const Outcome known = check("faulty_ranks.py", {"-n", "2", "--suppress", "known.txt"});
  EXPECT_EQ(known.status, 0) << known.out << known.err;
  std::string text = work_.read("a folder/faulty_ranks.py");
  for (const std::string sem : {R"(sem="release")", R"(sem="acquire")"})
    text.replace(text.find(sem), sem.size(), R"(scope="sys")");
  const Outcome audit = work_.fenceline({"audit", work_.write("strong.py", text), "--python",
                                         kInterpreter, "-n", "2", "--schedules", "2"});
  EXPECT_THAT(audit.out, testing::ContainsRegex("strong.py:15.*release")) << audit.err;
}

TEST_F(Python, WhatTritonChangesIsSaid) {
  const Outcome outcome = check("faulty_kernels.py");
  expect_marked_findings("faulty_kernels.py", outcome);
  EXPECT_THAT(outcome.out,
              testing::AllOf(testing::HasSubstr("faulty_kernels.py:17: Triton has removed"),
                             testing::HasSubstr("faulty_kernels.py:24: Triton 3.6 drops volatile"),
                             testing::HasSubstr("poll with tl.atomic_add(flag, 0")));
}

TEST_F(Python, EachTensorOfIrissHeapIsAnAllocation) {
  for (const std::string file :
       {"__init__.py", "hip.py", "torch_allocator.py", "vmem_allocator.py"})
    work_.write("a folder/iris/" + file, read_text(source_path("tests/python/iris/" + file)));
  const Outcome outcome = check("faulty_heap.py", {"-n", "2"});
  expect_marked_findings("faulty_heap.py", outcome);
  EXPECT_THAT(outcome.out,
              testing::AllOf(testing::HasSubstr("'s first (allocated at faulty_heap.py:24)"),
                             testing::HasSubstr("between the zeroing at faulty_heap.py:27"),
                             testing::Not(testing::HasSubstr("tl.store"))));
}

TEST_F(Python, ShmemHasTheContractOfTheDeviceLibrary) {
  const Outcome outcome = check("shmem.py", {"-n", "2"});
  expect_marked_findings("shmem.py", outcome);
  EXPECT_THAT(outcome.out, testing::HasSubstr("call fence() between the put at shmem.py:29"));
}

TEST_F(Python, PytestGivesEachTestItsOwnVerdict) {
  work_.write("test_it.py", read_text(source_path("tests/python/plugin_cases.py")));
  work_.write("test_broken.py", "import no_such_module\n");
  work_.write("conftest.py",
              "import pytest, torch\n"
              "torch.cuda.current_device()\n"
              "def pytest_addoption(parser): parser.addoption('--own')\n"
              "@pytest.fixture\n"
              "def ones(): return torch.ones(1, device='cuda')\n");
  const std::string path = "PYTHONPATH=" FENCELINE_BUILD_DIR "/lib/fenceline/python";
  const Outcome outcome =
      work_.run({"env", path, kInterpreter, "-m", "pytest", "-v", "-rs", "--own=1", "--fenceline",
                 "--fenceline-ranks=2", "--continue-on-collection-errors",
                 "--fenceline-flags=--schedules 1", "--fenceline-judge=gfx942"});
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  for (const char* text : {"test_hangs FAILED", "test_sums[2] PASSED", "test_sums[3] FAILED",
                           "error: deadlock", "assert 2.0 == 3", "gloo is not wanted",
                           "test_broken.py ERROR", "no_such_module", "judged for gfx942"})
    EXPECT_THAT(outcome.out, testing::HasSubstr(text));
}

TEST_F(Python, AnExceptionIsAFinding) {
  const Outcome outcome = check("exception.py");
  expect_marked_findings("exception.py", outcome);
  EXPECT_THAT(
      outcome.out,
      testing::HasSubstr("raised AssertionError: ('<b> gives up', tensor([1.], device='cuda:0'))"));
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
