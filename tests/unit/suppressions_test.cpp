#include "checkers/report/suppressions.h"

#include <gtest/gtest.h>

#include "checkers/report/input_error.h"

namespace fenceline {
namespace {

Suppression only_rule(const std::string& line) {
  return parse_suppressions("format 1\n" + line, "s").at(0);
}

std::string error_in(const std::string& text) {
  try {
    parse_suppressions(text, "s");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Suppressions, ReadsFilesAsEditorsSaveThem) {
  const auto rules = parse_suppressions(
      "\xef\xbb\xbf# known\r\nformat 1\r\n\r\n\tkind = race  file=\"my dir/a.hip\" line=7 "
      "reason=\"a \\\"b\\\" #1\" # why\r\n",
      "s");
  ASSERT_EQ(rules.size(), 1);
  EXPECT_EQ(rules[0].kind, Kind::kRace);
  EXPECT_EQ(rules[0].file, "my dir/a.hip");
  EXPECT_EQ(rules[0].line, 7);
  EXPECT_EQ(rules[0].reason, "a \"b\" #1");
  EXPECT_EQ(rules[0].place, "s:4");
}

TEST(Suppressions, NamesTheLineAndCauseOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "s:1: a suppression file begins"},
      {"format 2", "s:1: format 2 is from a newer"},
      {"format 1\nkind=race", "s:2: a suppression needs reason"},
      {"format 1\nreason=all", "s:2: a suppression needs a kind"},
      {"format 1\n\nkind=rase reason=x", "s:3: 'rase' is not one of"},
      {"format 1\nkind=limit reason=x", "s:2: 'limit' cannot be suppressed"},
      {"format 1\nline=3 reason=x", "s:2: a line needs a file"},
      {"format 1\nfile=a line=0 reason=x", "s:2: '0' is not a line"},
      {"format 1\nfile=a reason=two words", "s:2: expected key=value at 'words'"},
      {"format 1\nfile=a reason=\"open", "s:2: the value of 'reason' has no closing"},
      {"format 1\nkind=race reason= file=a", "s:2: 'reason' has no value"},
      {"format 1\nfile=a file=b reason=x", "s:2: 'file' is given twice"},
  };
  for (const auto& [text, message] : mistakes)
    EXPECT_TRUE(error_in(text).starts_with(message)) << error_in(text);
}

TEST(Suppressions, OneFrameMustFitAllConditions) {
  Finding finding{.kind = Kind::kRace};
  finding.locations.push_back(
      {"write", {{"src/ring.hip", "send<4>", "", 17}, {"src/main.hip", "kernel", "", 40}}});
  finding.locations.push_back({"allocation", {{"src/heap.hip", "setup", "", 5}}});
  EXPECT_TRUE(only_rule("file=ring.hip line=17 function=send reason=x").matches(finding));
  EXPECT_TRUE(only_rule("function=kernel reason=x").matches(finding));
  EXPECT_FALSE(only_rule("file=ring.hip line=40 reason=x").matches(finding));
  EXPECT_FALSE(only_rule("file=ing.hip reason=x").matches(finding));
  EXPECT_FALSE(only_rule("file=heap.hip reason=x").matches(finding));
  EXPECT_FALSE(only_rule("kind=deadlock file=ring.hip reason=x").matches(finding));
  finding.kind = Kind::kUnsupported;
  EXPECT_FALSE(only_rule("file=ring.hip reason=x").matches(finding));
}

}  // namespace
}  // namespace fenceline
