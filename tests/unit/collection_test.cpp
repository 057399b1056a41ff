// Which findings are one bug, and how their keys are stored.
#include "checkers/report/collection.h"

#include <gtest/gtest.h>

namespace fenceline {
namespace {

using Variant = FindingKey::Variant;

TEST(Keys, AreStoredAsReleasedFilesHaveThem) {
  for (const auto& [stored, key] : std::vector<std::pair<std::string, FindingKey>>{
           {"race|a.hip:9;|a.hip:10;main.hip:4;|",
            FindingKey::between(Kind::kRace, {{"a.hip", 10}, {"main.hip", 4}}, {{"a.hip", 9}},
                                Variant::kNone)},
           {"race|c:/a b;é|.hip:1;||transfer",
            FindingKey::between(Kind::kRace, {}, {{"c:/a b;é|.hip", 1}}, Variant::kTransfer)},
           {"unsupported|a.hip:2;||a | b", FindingKey::between(Kind::kUnsupported, {{"a.hip", 2}},
                                                               {}, Variant::kConstruct, "a | b")},
           {"limit|||signal", {Kind::kLimit, Variant::kSignal}},
           {"output-differs", {Kind::kOutputDiffers, Variant::kOutputs}},
           {"lost", {Kind::kLimit, Variant::kLostRun}}}) {
    EXPECT_EQ(stored_form(key), stored);
    EXPECT_EQ(parse_key(stored), key) << stored;
  }
  for (const char* text : {"", "race", "race|a.hip:3;", "race|a.hip||", "chase|||"})
    EXPECT_FALSE(parse_key(text)) << text;
}

Finding finding_at(Kind kind, const std::string& file, uint32_t line) {
  return {.kind = kind,
          .locations = {{roles::kRead, {{.file = file, .line = line}}}},
          .key = FindingKey::between(kind, {{file, line}}, {}, Variant::kNone)};
}

Finding race_for_signal_in(const std::string& file, uint32_t line) {
  Finding race = finding_at(Kind::kRace, "main.hip", line);
  race.faults = {{Fault::Type::kSynchronization, {{file, 5}}}};
  return race;
}

TEST(Merging, JoinsOnlyWhatHasTheSameFault) {
  const Report report =
      report_of_run({race_for_signal_in("a/signal.h", 1), race_for_signal_in("b/signal.h", 2),
                     race_for_signal_in("a/signal.h", 3)},
                    1);
  ASSERT_EQ(report.findings.size(), 2);
  EXPECT_EQ(keys_of(report.findings[0]).size(), 2);
  EXPECT_EQ(keys_of(report.findings[1]).size(), 1);
}

TEST(Merging, AnUnwrittenReadFollowsFromAnyRaceOfABug) {
  for (const uint32_t line : {1, 2, 3}) {
    const Report report =
        report_of_run({race_for_signal_in("signal.h", 1), race_for_signal_in("signal.h", 2),
                       finding_at(Kind::kUninitialized, "main.hip", line)},
                      1);
    EXPECT_EQ(report.findings.size(), line == 3 ? 2 : 1);
  }
}

}  // namespace
}  // namespace fenceline
