// `fenceline fuzz`.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// With no limit of time, what is found does not depend on the clock.
Outcome fuzz(const Workspace& workspace, const std::string& words) {
  return workspace.fenceline(split_words("fuzz --max-seconds 0 --json report.json " + words));
}

// Checks that it passes at its defaults, and that its replay works. Returns the shrunk case.
json find_rare(const std::string& name, const std::string& cause) {
  const Workspace workspace;
  EXPECT_EQ(workspace.fenceline({"run", name, "--schedules", "11"}).status, 0);
  const Outcome found = fuzz(workspace, name);
  EXPECT_EQ(found.status, 1) << found.out << found.err;
  const json& finding = found.report["findings"].at(0);
  EXPECT_EQ(finding["cause"], cause);
  const Outcome again = workspace.fenceline({"replay", finding["replay"], "--json", "report.json"});
  EXPECT_EQ(again.report["findings"].at(0)["message"], finding["message"]);
  return finding["case"];
}

TEST(Fuzz, ShrinksToTheFirstValueThatFails) {
  const json flags = find_rare("rare/flags-alias", "too-few-arrivals");
  EXPECT_EQ(flags["parameters"]["workgroups"], "9");
  EXPECT_EQ(flags["gpus"], 2);
  EXPECT_EQ(flags["compute_units"], 304);

  const json passes = find_rare("rare/second-pass", "missing-barrier");
  EXPECT_EQ(passes["parameters"]["items"], "129");
  EXPECT_EQ(passes["gpus"], 1);
  EXPECT_EQ(passes["preemptions"], 0);
}

TEST(Fuzz, KeepsTheDisturbancesThatAFindingNeeds) {
  const json ring = find_rare("rare/ring-of-two", "stale-flag");
  EXPECT_EQ(ring["gpus"], 2);
  EXPECT_LE(ring["preemptions"], 2);
  EXPECT_EQ(fuzz({}, "bug/unfenced-counter").report["findings"].at(0)["case"]["stale_values"], 1);
  EXPECT_EQ(fuzz({}, "bug/third-party-copy").report["findings"].at(0)["case"]["gpus"], 3);
}

TEST(Fuzz, DependsOnItsSeedAndNotOnItsJobs) {
  const std::string command = "fence-order --cases 8 --gpus 3 ";
  const Outcome one = fuzz({}, command + "--jobs 1");
  EXPECT_EQ(one.status, 0);
  EXPECT_EQ(one.report, fuzz({}, command + "--jobs 3").report);
  EXPECT_NE(one.report["fuzz"], fuzz({}, command + "--seed 1").report["fuzz"]);
}

TEST(Fuzz, AllLeavesOutKnownBugs) {
  const Outcome outcome = fuzz({}, "--all --cases 1 --gpus 2");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("gemm-all-scatter: 1 case checked"));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("bug/")));
}

TEST(Fuzz, RefusesBadUsage) {
  for (const auto& [words, reason] : {std::pair{"", "name one scenario, or give --all"},
                                      {"quiet --all", "name one scenario, or give --all"},
                                      {"nothing", "no scenario named 'nothing'"},
                                      {"quiet -- --items 3", "fuzz chooses the parameters"},
                                      {"quiet --cases 0", "not a whole number"},
                                      {"bug/third-party-copy --gpus 2", "needs 3 GPUs"}}) {
    const Outcome outcome = fuzz({}, words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
}

class OwnFuzz : public testing::Test {
 protected:
  static Outcome fuzz_own(const std::string& flags, const std::string& name) {
    static const std::string kProgram = kWorkspace.build(source_path("tests/fuzz/own.hip"));
    return fuzz(kWorkspace, kProgram + " --gpus 1 --cases 40 " + flags + " -- " + name);
  }

  static inline const Workspace kWorkspace;
};

TEST_F(OwnFuzz, FindsWhatNeedsFewComputeUnits) {
  const json finding = fuzz_own("", "grid-barrier").report["findings"].at(0);
  EXPECT_EQ(finding["cause"], "not-resident");
  EXPECT_EQ(finding["case"]["parameters"]["workgroups"],
            std::to_string(2 * finding["case"]["compute_units"].get<int>() + 1));
}

TEST_F(OwnFuzz, NamesSitesThatNeverRanAndCountsRefusals) {
  const Outcome outcome = fuzz_own("", "dead-code");
  EXPECT_EQ(outcome.status, 0);
  const json& tally = outcome.report["fuzz"].at(0);
  ASSERT_EQ(tally["never_reached"].size(), 1);
  EXPECT_THAT(tally["never_reached"][0].get<std::string>(),
              HasSubstr("seq_cst fence, system scope"));
  EXPECT_GT(tally["refused"], 0);
  EXPECT_EQ(tally["refused"].get<int>() + tally["checked"].get<int>(), 40);
  EXPECT_LT(tally["tried"]["value"].front(), 0);
}

TEST_F(OwnFuzz, IsNeverCleanWithoutHavingChecked) {
  EXPECT_EQ(fuzz_own("", "refuses-all").status, 3);
  EXPECT_EQ(fuzz_own("--max-iterations 100000", "endless").status, 3);
  EXPECT_EQ(fuzz_own("--max-iterations 100000", "endless-if-small").status, 3);
  kWorkspace.write("known.supp", "format 1\nkind=deadlock reason=known\n");
  EXPECT_THAT(fuzz_own("--suppress known.supp", "grid-barrier").out,
              HasSubstr("1 finding suppressed"));
}

TEST_F(OwnFuzz, SaysWhichCasesWereTooLarge) {
  const Outcome outcome = fuzz_own("--max-iterations 150000 --jobs 8", "slow");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("not checked: "));
  EXPECT_GT(std::stoi(outcome.report["fuzz"][0]["too_large"]
                          .at(0)["parameters"]["workgroups"]
                          .get<std::string>()),
            8);
}

TEST_F(OwnFuzz, PassesOverRefusedCasesOnTheWayToASmallOne) {
  const Outcome outcome = fuzz_own("--max-iterations 100000", "endless-if-large");
  EXPECT_THAT(outcome.out, HasSubstr("not checked: "));
}

TEST_F(OwnFuzz, IsInconclusiveIfAllSmallerCasesAreRefused) {
  const Outcome outcome = fuzz_own("--max-iterations 100000", "endless-past-a-gap");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("--max-iterations"));
}

TEST_F(OwnFuzz, TakesNoKilledCaseForATooLargeOne) {
  const Outcome outcome = fuzz_own("", "killed-if-large");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("a schedule was killed"));
}

TEST_F(OwnFuzz, WarnsOfHangsWithFewQueues) {
  const json warning = fuzz_own("", "two-streams").report["fuzz"].at(0)["warnings"].at(0);
  EXPECT_EQ(warning["kind"], "shared-queue-hang");
  EXPECT_LE(warning["first"]["hardware_queues"], 2);
}

}  // namespace
}  // namespace fenceline::test
