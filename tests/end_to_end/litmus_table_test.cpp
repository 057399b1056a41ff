// The table of outcomes to which `fenceline-litmus` holds a GPU.
#include <gmock/gmock.h>

#include <regex>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

const std::string kLitmus = FENCELINE_BUILD_DIR "/bin/fenceline-litmus";

TEST(LitmusTable, IsWhatTheExhaustiveSearchProduces) {
  const Workspace workspace;
  std::istringstream table(workspace.run({kLitmus, "--allowed"}).out);
  int tests = 0;
  for (std::string line; std::getline(table, line); ++tests) {
    const Words words = split_words(line);
    for (const char* gpus :
         words[0].ends_with("system") ? std::vector{"1", "4"} : std::vector{"1"}) {
      fs::remove(workspace.path() / "seen");
      const Outcome outcome = workspace.check(
          {kLitmus, "--gpus", gpus, "--exhaustive", "--", "--once", words[0], "seen"});
      EXPECT_EQ(outcome.report["exhaustive"], "finished") << line << outcome.out;
      const Words seen = split_words(workspace.read("seen"));
      EXPECT_EQ(std::set(seen.begin(), seen.end()), std::set(words.begin() + 1, words.end()))
          << words[0];
    }
  }
  EXPECT_EQ(tests, 36);
}

// The simulator stands in for a GPU that is weaker than the table says.
TEST(LitmusTable, AnOutcomeOutsideItFails) {
  const Workspace workspace;
  for (const char* name : {"litmus.hip", "batch.h", "tests.h", "assumptions.h", "probes.h"}) {
    workspace.write(
        name, std::regex_replace(read_text(source_path("scenarios/litmus") / name),
                                 std::regex("0b00, Order::kSeqCst"), "0b00, Order::kRelaxed"));
  }
  const Outcome outcome =
      workspace.check(split_words("litmus.hip --gpus 1 --schedules 1 --strategy oldest-value -- "
                                  "--rounds 1 --troupes 1 --noise 0 --json own.json"));
  EXPECT_EQ(outcome.status, 1) << outcome.out << outcome.err;
  const json findings = json::parse(workspace.read("own.json"))["findings"];
  ASSERT_FALSE(findings.empty());
  for (const json& finding : findings) {
    EXPECT_THAT(finding["message"].get<std::string>(),
                testing::ContainsRegex("^store-buffering/(relaxed|acq-rel)/.* gave 00"));
  }
}

// The hardware verdicts of a probe's races, the worst first.
std::vector<json> verdicts_on(const std::string& probe) {
  const Outcome outcome = Workspace().check(
      split_words(kLitmus + " --gpus 2 --schedules 4 --judge gfx942 -- --probe " + probe));
  std::vector<json> verdicts;
  for (const json& finding : outcome.report["findings"]) verdicts.push_back(finding["hardware"]);
  return verdicts;
}

TEST(LitmusProbes, EachRestsOnItsAssumptionAndItsControlCanFail) {
  for (const std::string probe :
       {"ACK/uncached", "ACK/probed", "FLUSH", "BOUNDARY/stream", "BOUNDARY/graph", "COLD/own",
        "COLD/peer", "WHOLE16", "WHOLE64"}) {
    SCOPED_TRACE(probe);
    EXPECT_THAT(verdicts_on(probe).at(0)["assumptions"].get<Words>(),
                testing::Contains(probe.substr(0, probe.find('/'))));
    const json control = verdicts_on(probe + " control").at(0);
    EXPECT_EQ(control["verdict"], "can-fail");
    EXPECT_TRUE(control.value("stale_value_fails", control["mechanism"] == "torn"));
  }
  EXPECT_EQ(verdicts_on("agent-updates-are-atomic").at(0)["reason"], "agent-update");
  EXPECT_EQ(verdicts_on("uncached-loads-miss-l1").at(0)["mechanism"], "stale-line");
}

// The simulator gives each plain load the latest value, so that most controls cannot fail in it.
TEST(LitmusProbes, NoneIsConfirmedUnlessItsControlFails) {
  const Workspace workspace;
  const std::string flags =
      " --schedules 1 -- --only assumptions --rounds 1 --troupes 1 --json own.json";
  EXPECT_THAT(workspace.check(split_words(kLitmus + " --gpus 2" + flags)).out,
              testing::HasSubstr("ACK/uncached: not settled; 0 wrong values in 32 rounds"));
  EXPECT_EQ(json::parse(workspace.read("own.json"))["verdict"], "inconclusive");
  workspace.check(split_words(kLitmus + " --gpus 1" + flags));
  EXPECT_EQ(json::parse(workspace.read("own.json"))["findings"].at(0)["cause"], "no-gpu");
}

}  // namespace
}  // namespace fenceline::test
