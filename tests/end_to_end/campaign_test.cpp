// Campaigns that span processes, and `fenceline merge`.
#include <gmock/gmock.h>

#include <csignal>
#include <regex>
#include <thread>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;

const std::string kFaulty =
    "fuzz rare/flags-alias --cases 40 --gpus 3 --max-seconds 0 --json report.json";
const std::string kCorrect =
    "fuzz fence-order --cases 9 --gpus 2 --max-seconds 0 --json report.json";

class Campaign : public testing::Test {
 protected:
  Outcome fenceline(const std::string& words) const {
    return workspace_.fenceline(split_words(words));
  }

  // Nothing here calls MPI, so all that Open MPI needs is loopback for its launcher.
  Outcome mpirun(const std::string& words) const {
    Words command = split_words(
        "mpirun --allow-run-as-root --oversubscribe --mca plm isolated --mca oob_tcp_if_include lo "
        "-n 2");
    command.insert(command.end(), {"--mca", "orte_tmpdir_base", workspace_.path()});
    command.emplace_back(FENCELINE_PROGRAM);
    std::ranges::copy(split_words(words), std::back_inserter(command));
    return workspace_.run(command);
  }

  Workspace workspace_;
};

json without_replays(json findings) {
  for (json& finding : findings) finding.erase("replay");
  return findings;
}

TEST_F(Campaign, TwoMpiProcessesFindWhatOneFinds) {
  const Outcome alone = fenceline(kFaulty);
  ASSERT_EQ(alone.status, 1);
  EXPECT_EQ(mpirun(kFaulty).status, 1);
  fs::rename(workspace_.path() / "fenceline-campaign", workspace_.path() / "moved");
  const Outcome merged = fenceline("merge moved --json report.json");
  EXPECT_EQ(merged.status, 1) << merged.err;
  EXPECT_EQ(without_replays(merged.report["findings"]), without_replays(alone.report["findings"]));
  EXPECT_EQ(workspace_.fenceline({"replay", merged.report["findings"][0]["replay"]}).status, 1);
}

TEST_F(Campaign, TwoMpiProcessesCoverWhatOneCovers) {
  const Outcome together = mpirun(kCorrect);
  EXPECT_EQ(together.status, 0) << together.out << together.err;
  EXPECT_EQ(together.report, fenceline(kCorrect).report);
}

TEST_F(Campaign, NamesMissingShares) {
  Words command = split_words("env SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=5");
  command.emplace_back(FENCELINE_PROGRAM);
  std::ranges::copy(split_words(kCorrect), std::back_inserter(command));
  const Outcome share = workspace_.run(command);
  EXPECT_THAT(share.out, HasSubstr("No verdict yet"));
  EXPECT_TRUE(share.report.is_null());
  const Outcome merged = fenceline("merge fenceline-campaign fenceline-campaign/share-1-of-5.json");
  EXPECT_EQ(merged.status, 3);
  EXPECT_THAT(merged.out, HasSubstr("shares 0, 2 to 4 of 5 are missing"));
  EXPECT_THAT(merged.out, HasSubstr("2 cases checked"));
}

TEST_F(Campaign, GoesOnToALargerBudgetAsIfInOneRun) {
  const std::string fewer = std::regex_replace(kCorrect, std::regex("cases 9"), "cases 4");
  EXPECT_EQ(fenceline(fewer + " --campaign saved").report["schedules"], 4);
  EXPECT_EQ(fenceline(kCorrect + " --campaign saved").report, fenceline(kCorrect).report);
}

TEST_F(Campaign, NamesAShareThatHasNotBeenExtended) {
  for (const char* words : {"2 --share 0/2", "2 --share 1/2", "4 --share 1/2"})
    EXPECT_EQ(fenceline(std::string("fuzz quiet --gpus 1 --cases ") + words).status, 0);
  const Outcome merged = fenceline("merge fenceline-campaign");
  EXPECT_EQ(merged.status, 3);
  EXPECT_THAT(merged.out, HasSubstr("share 0 of 2 is unfinished"));
}

TEST_F(Campaign, KeepsAFindingWhenKilledAndResumes) {
  Words command = split_words(kFaulty + " --campaign saved");
  command.insert(command.begin(), FENCELINE_PROGRAM);
  const int process = workspace_.start(command);
  for (int tries = 0;
       tries < 60'000 &&
       workspace_.read("saved/share-0-of-1.json").find("race on") == std::string::npos;
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  kill(process, SIGKILL);
  workspace_.finish(process);

  const Outcome merged = fenceline("merge saved --json report.json");
  ASSERT_EQ(merged.status, 1) << merged.out << merged.err;
  EXPECT_EQ(workspace_.fenceline({"replay", merged.report["findings"][0]["replay"]}).status, 1);
  EXPECT_EQ(without_replays(fenceline(kFaulty + " --campaign saved").report["findings"]),
            without_replays(fenceline(kFaulty).report["findings"]));
}

TEST_F(Campaign, RefusesWhatDoesNotBelongToIt) {
  fenceline("fuzz quiet --cases 1 --gpus 1 --campaign a");
  fenceline("fuzz quiet --cases 1 --gpus 1 --campaign b --seed 1");
  const std::string share = workspace_.read("a/share-0-of-1.json");
  workspace_.write("copy.json", share);
  workspace_.write("cut.json", share.substr(0, share.size() / 2));
  workspace_.write("edited.json",
                   std::regex_replace(share, std::regex("\"checked\":1"), "\"checked\":9"));
  workspace_.write("newer.json",
                   std::regex_replace(share, std::regex("\"format\":1"), "\"format\":2"));
  for (const auto& [words, reason] :
       {std::pair{"merge a b", "differ in their seed"},
        {"merge a copy.json", "are the same share"},
        {"merge cut.json", "not a whole one"},
        {"merge edited.json", "edited or damaged"},
        {"merge newer.json", "from a newer Fenceline"},
        {"merge .", "holds no share"},
        {"merge a --json a/share-0-of-1.json", "overwrite"},
        {"fuzz quiet --campaign a", "another machine"},
        {"fuzz quiet --gpus 1 --campaign a --share 1/2", "another number of shares"},
        {"fuzz quiet --share 2/2", "is not I/N"}}) {
    const Outcome outcome = fenceline(words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
  EXPECT_EQ(workspace_.read("a/share-0-of-1.json"), share);
}

// Every later version must open it.
TEST_F(Campaign, OpensAShareOfFormat1) {
  const Outcome outcome = workspace_.fenceline(
      {"merge", source_path("tests/fuzz/format-1.json"), "--json", "report.json"});
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  const json& finding = outcome.report["findings"][0];
  EXPECT_EQ(finding["cause"], "too-few-arrivals");
  EXPECT_EQ(finding["case"]["parameters"]["workgroups"], "9");
  EXPECT_EQ(finding["locations"][0]["by"], "kernel");
  EXPECT_EQ(finding["locations"][0]["file"], "scenarios/rare/flags_alias.hip");
  EXPECT_GT(outcome.report["fuzz"][0]["checked"], 0);
}

}  // namespace
}  // namespace fenceline::test
