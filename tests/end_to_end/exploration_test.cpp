// Which schedules run: the exhaustive search, seeds, jobs and interrupts.
#include <sys/wait.h>

#include <csignal>
#include <set>
#include <thread>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

class Exploration : public testing::Test {
 protected:
  static const Workspace& workspace() {
    static const Workspace kWorkspace;
    static const std::string kBuilt = kWorkspace.build(source_path("tests/programs/outcomes.hip"));
    return kWorkspace;
  }

  Words run(Words flags, const std::string& name) {
    workspace().write("outcomes.log", "");
    flags.insert(flags.end(), {"outcomes", "--", name});
    outcome = workspace().check(flags);
    return split_words(workspace().read("outcomes.log"));
  }

  std::set<std::string> search(const std::string& name) {
    const Words seen = run({"--exhaustive"}, name);
    EXPECT_EQ(outcome.report["exhaustive"], "finished");
    return {seen.begin(), seen.end()};
  }

  Outcome outcome;
};

TEST_F(Exploration, AWaitThatOnlyReadsGetsNoScheduleToGiveUpIn) {
  run({"--schedules", "1"}, "many_waits_without_a_bound");
  EXPECT_EQ(outcome.report["schedules"], 1);
}

TEST_F(Exploration, SearchVisitsEachOrderOnce) {
  EXPECT_EQ(search("order_of_four_workgroups").size(), 24);
  EXPECT_EQ(outcome.report["schedules"], 24);
}

TEST_F(Exploration, SearchSkipsOrdersThatCannotMatter) {
  EXPECT_EQ(search("independent_workgroups"), std::set<std::string>{"2"});
  EXPECT_EQ(outcome.report["schedules"], 1);
}

TEST_F(Exploration, SearchCoversHostThreadsQueriesAndStaleValues) {
  EXPECT_EQ(search("order_of_three_host_threads").size(), 6);
  EXPECT_EQ(search("host_queries_a_kernel").size(), 2);
  EXPECT_EQ(search("relaxed_message"), (std::set<std::string>{"0", "1", "10", "11"}));
}

TEST_F(Exploration, UnfinishedSearchIsNotClean) {
  run({"--exhaustive", "--schedules", "5"}, "order_of_four_workgroups");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.report["exhaustive"], "unfinished");
}

TEST_F(Exploration, SearchedFindingReplays) {
  search("one_interleaving_in_seventy");
  ASSERT_EQ(outcome.status, 1);
  const Outcome again = workspace().fenceline({"replay", outcome.report["findings"][0]["replay"]});
  EXPECT_EQ(again.status, 1) << again.out << again.err;
}

TEST_F(Exploration, RunsRepeatUnlessTheSeedChanges) {
  const Words first = run({"--jobs", "1"}, "order_of_four_workgroups");
  EXPECT_EQ(first.size(), 64);
  EXPECT_EQ(run({"--jobs", "1"}, "order_of_four_workgroups"), first);
  EXPECT_NE(run({"--jobs", "1", "--seed", "1"}, "order_of_four_workgroups"), first);
}

TEST_F(Exploration, OnlySomeStrategiesReadStaleValues) {
  const auto sees_stale = [&](const std::string& strategy) {
    return std::ranges::count(
               run({"--strategy", strategy, "--schedules", "200"}, "relaxed_message"), "10") != 0;
  };
  EXPECT_TRUE(sees_stale("oldest-value"));
  EXPECT_FALSE(sees_stale("stall-gpu"));
}

TEST_F(Exploration, JobsDoNotChangeTheReport) {
  run({"--jobs", "1", "--schedules", "600"}, "one_interleaving_in_seventy");
  const nlohmann::json alone = outcome.report;
  ASSERT_GT(alone["findings"][0]["schedule"], 1);
  run({"--jobs", "5", "--schedules", "600"}, "one_interleaving_in_seventy");
  EXPECT_EQ(outcome.report, alone);
}

TEST(Workers, OneThatDiesMakesTheCheckInconclusive) {
  const Workspace workspace;
  workspace.write("killer.hip", R"(
    #include <hip/hip_runtime.h>
    #include <csignal>
    #include <unistd.h>
    __global__ void nothing() {}
    int main() {
      FILE* log = fopen("runs", "a");
      fputc('.', log);
      const long runs = ftell(log);
      fclose(log);
      if (runs >= 10) kill(getppid(), SIGKILL);
      nothing<<<1, 1>>>();
    })");
  for (const char* jobs : {"1", "3"}) {
    workspace.write("runs", "");
    const Outcome outcome = workspace.check({"killer.hip", "--schedules", "64", "--jobs", jobs});
    ASSERT_EQ(outcome.status, 3) << outcome.out << outcome.err;
    EXPECT_NE(outcome.out.find("was killed"), std::string::npos) << outcome.out;
    EXPECT_LT(outcome.report["schedules"], 64);
  }
}

TEST(Interrupt, ReportsWhatWasFoundAndLeavesNoProcess) {
  const Workspace workspace;
  workspace.write("racy.hip", R"(
    #include <hip/hip_runtime.h>
    #include <unistd.h>
    __device__ int word;
    __global__ void racy() { word = blockIdx.x; }
    int main() {
      FILE* log = fopen("processes", "a");
      fprintf(log, "%d %d\n", getpid(), getppid());
      fclose(log);
      racy<<<2, 1>>>();
    })");
  const int process = workspace.start({FENCELINE_PROGRAM, "check", "racy.hip", "--schedules",
                                       "4000000000", "--jobs", "2", "--json", "report.json"});
  while (split_words(workspace.read("processes")).size() < 20) {
    ASSERT_EQ(waitpid(process, nullptr, WNOHANG), 0) << workspace.read("stderr");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  kill(-process, SIGINT);
  const Outcome outcome = workspace.finish(process);

  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.report["interrupted"], true);
  EXPECT_EQ(outcome.report["findings"][0]["kind"], "race");
  for (const std::string& child : split_words(workspace.read("processes")))
    EXPECT_NE(kill(std::stoi(child), 0), 0);
}

}  // namespace
}  // namespace fenceline::test
