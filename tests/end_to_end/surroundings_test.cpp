// What a verdict rests on, and what is left of it when a check is cut short.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Surroundings : public testing::Test {
 protected:
  static std::string program() {
    static const Workspace kWorkspace;
    static const std::string kProgram =
        kWorkspace.path() / kWorkspace.build(source_path("tests/verdicts/surroundings.hip"));
    return kProgram;
  }

  // In `script`, `check` stands for a check of that program.
  Outcome shell(const std::string& script) const {
    return work_.run({"bash", "-c",
                      R"(p=$1; check() { "$0" check --json report.json "$p" "$@"; }; )" + script,
                      FENCELINE_PROGRAM, program()});
  }

  // Returns once the program has left its marker.
  int start_until_marked(const std::string& name) const {
    fs::remove(work_.path() / "marker");
    const int process =
        work_.start({FENCELINE_PROGRAM, "check", "--json", "report.json", "--junit", "old.xml",
                     "--max-iterations", "4000000000", program(), "--", name});
    while (!fs::exists(work_.path() / "marker") && waitpid(process, nullptr, WNOHANG) == 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return process;
  }

  static Words causes(const Outcome& outcome) {
    Words all;
    for (const auto& finding : outcome.report["findings"]) all.push_back(finding["cause"]);
    return all;
  }

  static void expect_race(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 1) << outcome.out << outcome.err;
    EXPECT_THAT(causes(outcome), testing::Contains("no-synchronization"));
  }

  Workspace work_;
};

TEST_F(Surroundings, ALimitKeepsTheRace) {
  expect_race(shell("check --time-limit 1 -- races_then_launches_for_ever"));
  expect_race(
      shell("check --time-limit 1 --max-iterations 4000000000 -- races_then_spins_in_the_kernel"));
  expect_race(shell("check --max-seconds 1 -- races_then_blocks"));
}

TEST_F(Surroundings, ASignalKeepsTheRace) {
  for (const auto& [name, signal] :
       {std::pair{"races_then_launches_for_ever", SIGINT}, {"races_then_blocks", SIGTERM}}) {
    const int process = start_until_marked(name);
    kill(-process, signal);
    expect_race(work_.finish(process));
  }
}

TEST_F(Surroundings, AnEarlierCleanReportOutlivesNeitherAnErrorNorAKill) {
  const std::string clean = "check --junit old.xml -- uses_two_gpus; chmod 640 report.json; ";
  work_.write("broken.hip", "nonsense");
  for (const char* mistake :
       {R"("$0" check --json report.json broken.hip)",
        R"("$0" check --json report.json missing.hip)", "check --suppress broken.hip"}) {
    const Outcome outcome = shell(clean + mistake);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.report["verdict"], "inconclusive") << mistake;
    EXPECT_EQ(fs::status(work_.path() / "report.json").permissions(), fs::perms{0640});
  }

  ASSERT_THAT(work_.read("old.xml"), testing::Not(HasSubstr("<error")));
  const int process = start_until_marked("races_then_blocks");
  kill(-process, SIGKILL);
  work_.finish(process);
  EXPECT_THAT(work_.read("old.xml"), HasSubstr("<error"));
}

TEST_F(Surroundings, TheVerdictCountsKernelsAndGpus) {
  const Outcome two = shell("check -- uses_two_gpus");
  EXPECT_THAT(two.out, HasSubstr("clean: no error in 64 schedules; 2 kernels ran on 2 GPUs"));
  EXPECT_EQ(two.report["kernels_run"], 2);
  EXPECT_EQ(two.report["gpus_used"], 2);
  EXPECT_THAT(shell("check -- launches_nothing").out, HasSubstr("no kernel ran"));
}

TEST_F(Surroundings, InputReachesEverySchedule) {
  expect_race(shell("echo 2 > two; check -- reads_its_grid < two"));
  EXPECT_EQ(shell("echo 1 | check -- reads_its_grid").status, 0);
  // More than a pipe holds.
  const std::string numbers = "(echo 200010000; seq 20000)";
  EXPECT_EQ(shell(numbers + " | check --schedules 11 -- reads_to_the_end").status, 0);
  EXPECT_EQ(shell(numbers + " > all; check --schedules 11 -- reads_to_the_end < all").status, 0);
  EXPECT_EQ(shell("seq 20000 | check -- reads_to_the_end").status, 1);
}

TEST_F(Surroundings, InputThatNobodyReadsIsNeitherAwaitedNorTaken) {
  EXPECT_EQ(shell("mkfifo open; check -- uses_two_gpus <> open").status, 0);
  EXPECT_THAT(shell("echo kept | (check -- uses_two_gpus; cat)").out, testing::EndsWith("kept\n"));
}

TEST_F(Surroundings, AReplayHasTheInputThatItsScheduleHad) {
  const Outcome first = shell("echo 2 | check -- reads_its_grid");
  expect_race(first);
  expect_race(
      work_.fenceline({"replay", first.report["findings"][0]["replay"], "--json", "report.json"}));
}

TEST_F(Surroundings, LeftoversAreNamed) {
  for (const auto& [name, status] :
       {std::pair{"skips_work_that_is_done", 3}, {"refuses_to_overwrite", 1}}) {
    const Outcome outcome = shell(std::string("rm -f marker; check --schedules 64 -- ") + name);
    EXPECT_EQ(outcome.status, status) << outcome.out;
    EXPECT_EQ(causes(outcome), Words{"leftovers"});
  }
  EXPECT_EQ(causes(shell("rm -f marker; check --schedules 64 -- overwrites_its_result")), Words{});
}

TEST_F(Surroundings, OutputThatDiffersIsShown) {
  EXPECT_THAT(shell("check -- prints_a_verdict").out,
              testing::AllOf(HasSubstr("does not: PASSED"), HasSubstr("does not: FAILED")));
  EXPECT_EQ(causes(shell("check -- prints_a_number")), Words{"output-differs"});
  EXPECT_EQ(causes(shell("check -- prints_in_any_order")), Words{});
}

}  // namespace
}  // namespace fenceline::test
