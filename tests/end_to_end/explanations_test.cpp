// The words of findings and limits, and fixes that add a barrier.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>
#include <string>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

using testing::HasSubstr;

class Explanations : public testing::Test {
 protected:
  static const Workspace& workspace() {
    static const Workspace kWorkspace;
    return kWorkspace;
  }

  static const std::string& program() {
    static const std::string kProgram = workspace().build(source_path("tests/verdicts/words.hip"));
    return kProgram;
  }

  static Outcome in_shell(const std::string& before, const std::string& flags,
                          const std::string& name) {
    return workspace().run({"bash", "-c",
                            before + "; \"$0\" check " + flags + " " + program() + " -- " + name,
                            FENCELINE_PROGRAM});
  }
};

TEST_F(Explanations, NameTheMemberAndShowValuesInItsType) {
  const std::string out = workspace().check({program(), "--", "member"}).out;
  EXPECT_THAT(out, HasSubstr("waits for GPU 0's window->slots[2].ready (allocated at words.hip:"));
  EXPECT_THAT(out, HasSubstr("to be == -2; it holds -7"));
  EXPECT_THAT(out, HasSubstr("writes -7 over 0"));
}

TEST_F(Explanations, NameTheRightOneOfALinesAllocations) {
  const std::string out = workspace().check({program(), "--", "names"}).out;
  EXPECT_THAT(out, HasSubstr("of GPU 0's second (allocated at"));
  EXPECT_THAT(out, HasSubstr("of pinned (allocated at"));
}

TEST_F(Explanations, AFixNamesTheCallerThatChoosesTheOrder) {
  const Outcome outcome = workspace().check({program(), "--", "order_from_the_caller"});
  const nlohmann::json& finding = outcome.report["findings"][0];
  EXPECT_THAT(finding["fixes"].dump(), HasSubstr("as it is called from words.hip:"));
  EXPECT_EQ(finding["rerun"]["result"], "clean");
  EXPECT_FALSE(finding.contains("diff"));
}

TEST_F(Explanations, AnOverwrittenValueIsNotCalledEqual) {
  for (const std::string name : {"overwritten", "exchanged"}) {
    const Outcome outcome = workspace().check({program(), "--schedules", "1", "--", name});
    ASSERT_GE(outcome.report["findings"].size(), 2) << outcome.out;
    for (const nlohmann::json& finding : outcome.report["findings"]) {
      const bool has_first = finding["locations"].dump().find("*word = 1") != std::string::npos;
      EXPECT_EQ(finding["notes"].dump().find("equal values") == std::string::npos, has_first)
          << outcome.out;
      // What an exchange returns depends on the order, whatever it stores.
      EXPECT_EQ(finding["hardware"]["verdict"] == "holds", !has_first && name == "overwritten")
          << outcome.out;
    }
  }
}

TEST_F(Explanations, ALimitHasTheKernelsOwnLine) {
  const Outcome outcome = in_shell("ulimit -t 1", "--json report.json", "endless");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("1 s of processor time that ulimit -t sets"));
  EXPECT_THAT(outcome.report["findings"][0]["locations"][0].value("function", ""),
              "count_for_ever");
}

TEST_F(Explanations, FewOpenFilesAreEnoughOrNamed) {
  EXPECT_EQ(in_shell("ulimit -n 32", "--jobs 8", "member").status, 1);
  const Outcome refused = in_shell("ulimit -n 16", "", "member");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("ulimit -n"));
}

TEST_F(Explanations, ADashIsStandardOutputAndHasNothingElse) {
  const Outcome outcome = in_shell(":", "--json -", "member");
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["verdict"], "errors");
  EXPECT_THAT(outcome.err, HasSubstr("the program's own output"));
  EXPECT_THAT(outcome.err, HasSubstr("error: deadlock"));
  EXPECT_EQ(in_shell(":", "--json - --sarif -", "member").status, 2);
}

TEST_F(Explanations, AReplayFindsTheCauseAgain) {
  const Outcome first = workspace().check({program(), "--", "queued"});
  const Outcome again = workspace().fenceline(
      {"replay", first.report["findings"][0]["replay"], "--json", "report.json"});
  EXPECT_EQ(again.report["findings"][0]["cause"], "queued-behind");
  EXPECT_THAT(again.out, testing::Not(HasSubstr("the producer runs")));
  const Outcome direct = workspace().run({"./" + program(), "queued"});
  EXPECT_THAT(direct.err, HasSubstr("but is queued behind"));
  EXPECT_EQ(direct.out, "");
}

// For lines that are all ASCII.
std::string with_sarif_fix(const std::string& text, const nlohmann::json& fix) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line + "\n");
  const nlohmann::json& replacements = fix["artifactChanges"][0]["replacements"];
  for (auto one = replacements.rbegin(); one != replacements.rend(); ++one) {
    const nlohmann::json& region = (*one)["deletedRegion"];
    const size_t start = region["startColumn"];
    lines.at(region["startLine"].get<size_t>() - 1)
        .replace(start - 1, region["endColumn"].get<size_t>() - start,
                 (*one)["insertedContent"]["text"].get<std::string>());
  }
  std::string edited;
  for (const std::string& line : lines) edited += line;
  return edited;
}

TEST_F(Explanations, BarriersAndOrdersAreTriedAndOfferedAsOneEdit) {
  const Workspace own;
  const std::string name = "two barriérs.hip";
  std::string source;
  for (const char c : read_text(source_path("tests/verdicts/two_barriers.hip")))
    source += c == '\n' ? "\r\n" : std::string{c};
  own.write(name, source);
  const Outcome outcome = own.check({name, "--sarif", "report.sarif"});
  SCOPED_TRACE(outcome.out + outcome.err);
  ASSERT_EQ(outcome.report["findings"].size(), 1);
  EXPECT_EQ(outcome.report["findings"][0]["rerun"]["result"], "clean");
  own.apply_diff(outcome.report["findings"][0]);
  EXPECT_EQ(own.check({name}).status, 0);

  const nlohmann::json run = nlohmann::json::parse(own.read("report.sarif"))["runs"][0];
  EXPECT_EQ(with_sarif_fix(source, run["results"][0]["fixes"][0]), own.read(name));
  for (const nlohmann::json& rule : run["tool"]["driver"]["rules"]) {
    EXPECT_THAT(rule.at("fullDescription").at("text").get<std::string>(), testing::EndsWith("."));
    EXPECT_THAT(rule.at("help").at("text").get<std::string>(), testing::EndsWith("."));
  }
}

}  // namespace
}  // namespace fenceline::test
