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
  for (const char* name : {"litmus.hip", "batch.h", "tests.h"}) {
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

}  // namespace
}  // namespace fenceline::test
