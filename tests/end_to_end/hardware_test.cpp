// What runs on real GPUs, as far as it can be tested without one.
#include <gmock/gmock.h>

#include "tests/support/scenarios.h"

namespace fenceline::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

Outcome survey(const std::string& program, const std::string& words) {
  Words command = split_words("--hardware --json report.json " + words);
  command.insert(command.begin(), program);
  return Workspace().run(command);
}

TEST(Survey, NamesWhatFailsAndHow) {
  const Outcome outcome =
      survey(FENCELINE_PRETENDER, "crashes refuses right stops-early wrong --ranks 2");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.report["verdict"], "errors");
  const json& findings = outcome.report["findings"];
  ASSERT_EQ(findings.size(), 4);
  EXPECT_THAT(findings[0]["message"].get<std::string>(), HasSubstr("ended by a signal"));
  EXPECT_EQ(findings[1]["severity"], "inconclusive");
  EXPECT_THAT(findings[2]["message"].get<std::string>(), HasSubstr("stops-early"));
  EXPECT_EQ(findings[3]["notes"][0],
            "a \"quote\", a \\, a\ttab, \u00e9, and \ufffd\ufffd\ufffd\ufffd");
}

// On a busy machine, the time may be up before its first run has begun.
TEST(Survey, EndsWhatHangs) {
  const json findings =
      survey(FENCELINE_PRETENDER, "hangs --ranks 2 --seconds 1").report["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["kind"], "deadlock");
  EXPECT_THAT(findings[0]["message"].get<std::string>(),
              testing::MatchesRegex("hangs --ranks 2 --stress 100(, in stress run 1 --dtype "
                                    "fp16,)? made no progress for 1 s"));
}

TEST(Survey, IsCleanOnlyIfEverythingRanAndWasRight) {
  EXPECT_EQ(survey(FENCELINE_PRETENDER, "right").report["verdict"], "clean");
  EXPECT_EQ(survey(FENCELINE_PRETENDER, "right refuses").status, 3);
  EXPECT_EQ(Workspace()
                .run({"env", "--ignore-signal=CHLD", FENCELINE_PRETENDER, "--hardware", "refuses"})
                .status,
            3);
  for (const char* words :
       {"nothing", "--ranks 2,,4", "--ranks 65", "--runs 0", "--seconds", "--json no/such/file"})
    EXPECT_EQ(survey(FENCELINE_PRETENDER, words).status, 2) << words;
}

TEST(Stress, RanksThatShareGpusAreCleanInTheSimulator) {
  for (const char* name : {"producer-consumer", "device-barrier", "atomics", "generated",
                           "gemm-all-scatter", "all-reduce"}) {
    for (const char* gpus : {"1", "2"}) {
      const Outcome outcome =
          Workspace().fenceline({"run", name, "--gpus", gpus, "--hardware-queues", "32",
                                 "--schedules", "2", "--", "--ranks", "3", "--stress", "3"});
      EXPECT_EQ(outcome.status, 0) << name << outcome.out << outcome.err;
      EXPECT_THAT(outcome.out, HasSubstr("are right on 3 ranks\nclean: no error in"));
    }
  }
}

TEST(Stress, TakesEveryOpenChoiceInTurn) {
  const Outcome outcome = Workspace().fenceline(split_words(
      "run all-gather --gpus 1 --schedules 1 -- --stress 7 --dtype fp32 --timed-calls 2"));
  EXPECT_THAT(outcome.out, HasSubstr("stress run 2 --variant pull --launch direct --data "
                                     "alternating\ntimed: 988 bytes a rank in "));
  EXPECT_THAT(outcome.out, HasSubstr("run 3 --variant push --launch graph --data alternating\n"));
  EXPECT_THAT(outcome.out, HasSubstr("run 7 --variant push --launch direct --data exact\n"));
}

TEST(Stress, RefusesALaterChoiceBeforeTheFirstRun) {
  expect_refused(
      "gemm-reduce-scatter --gpus 1 --compute-units 1 -- --threads 1024 --gemm-workgroups 1 "
      "--stress 2",
      "must be resident together");
}

}  // namespace
}  // namespace fenceline::test
