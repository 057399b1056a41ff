#include "checkers/tool/explore/replay_file.h"

#include <gtest/gtest.h>

#include "checkers/report/input_error.h"

namespace fenceline {
namespace {

// A file of format 1, which every later version must open.
constexpr std::string_view kFormat1 = R"({
  "format": 1,
  "finding": {"message": "race on x", "key": "race|a.hip:3;|a.hip:3;|"},
  "program": {"directory": "..", "files": ["a.hip"], "flags": ["-DN=2"], "arguments": ["4"],
              "sha256": {"a.hip": "00ff"}},
  "machine": {"gpus": 2, "compute_units": 304, "max_iterations": 1000, "max_seconds": 60},
  "schedule": {"strategy": "pct", "seed": 18446744073709551615, "variant": 3,
               "expected_steps": 40, "steps": [[0], [9, 1, 2]]}
})";

constexpr std::string_view kFormat2 = R"({
  "format": 2,
  "finding": {"message": "race on x", "key": "race|a.hip:3;|a.hip:3;|"},
  "program": {"directory": "..", "files": ["a.hip"], "flags": [], "arguments": [],
              "sha256": {"a.hip": "00ff"}},
  "machine": {"gpus": 8, "compute_units": 304, "max_iterations": 1000, "max_seconds": 60,
              "hardware_queues": 1, "max_threads": 99, "max_memory": 512, "max_output": 2},
  "schedule": {"strategy": "in-order", "seed": 7, "variant": 0, "expected_steps": 0,
               "calm_steps": [[3, 9], [12, 18446744073709551615]], "steps": []}
})";

std::string error_with(std::string_view from, std::string_view to) {
  std::string text(kFormat1);
  text.replace(text.find(from), from.size(), to);
  try {
    parse_replay(text, "r");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(ReplayFile, Format1OpensWholeAndSurvivesWriting) {
  const ReplayFile replay =
      parse_replay(format_replay(parse_replay("\xef\xbb\xbf" + std::string(kFormat1), "r")), "r");
  EXPECT_EQ(stored_form(replay.key), "race|a.hip:3;|a.hip:3;|");
  EXPECT_EQ(replay.directory, "..");
  EXPECT_EQ(replay.subject.compile_flags.at(0), "-DN=2");
  EXPECT_EQ(replay.subject.arguments.at(0), "4");
  EXPECT_EQ(replay.fingerprints.at("a.hip"), "00ff");
  EXPECT_EQ(replay.machine.gpus, 2);
  EXPECT_EQ(replay.machine.hardware_queues, 4);
  EXPECT_TRUE(replay.schedule.unpreempted.empty());
  EXPECT_EQ(replay.schedule.seed, UINT64_MAX);
  EXPECT_EQ(replay.schedule.script.steps.at(1).values, (std::vector<uint32_t>{1, 2}));
}

TEST(ReplayFile, Format2OpensWholeAndSurvivesWriting) {
  const ReplayFile replay =
      parse_replay(format_replay(parse_replay(std::string(kFormat2), "r")), "r");
  EXPECT_EQ(replay.machine.hardware_queues, 1);
  EXPECT_EQ(replay.machine.max_threads, 99);
  EXPECT_EQ(replay.schedule.unpreempted,
            (decltype(Schedule::unpreempted){{3, 9}, {12, UINT64_MAX}}));
  EXPECT_EQ(replay.schedule.give_up.wait, 0);
  EXPECT_EQ(replay.input, "");
}

TEST(ReplayFile, Format3KeepsInputGiveUpAndRepairs) {
  ReplayFile replay = parse_replay(std::string(kFormat2), "r");
  replay.input = "a.input";
  replay.schedule.give_up = {5, true};
  replay.schedule.accepted = {{SiteId{4}, Order::kRelease, Scope::kAgent}};
  const ReplayFile again = parse_replay(format_replay(replay), "r");
  EXPECT_EQ(again.input, "a.input");
  EXPECT_EQ(again.schedule.give_up.wait, 5);
  EXPECT_TRUE(again.schedule.give_up.peers_catch_up);
  EXPECT_EQ(again.schedule.accepted, replay.schedule.accepted);
}

TEST(ReplayFile, KeepsItsJudgeWhichWasOnceAlwaysFormal) {
  ReplayFile replay = parse_replay(std::string(kFormat2), "r");
  EXPECT_EQ(replay.machine.judge, Judge::kFormal);
  replay.machine.judge = Judge::kGfx942;
  EXPECT_EQ(parse_replay(format_replay(replay), "r").machine.judge, Judge::kGfx942);
}

TEST(ReplayFile, NamesTheLineAndWhatIsWrong) {
  const std::vector<std::array<std::string, 3>> edits{
      {"\"gpus\": 2", "\"gpus\": 0", "r:6: machine.gpus must be from 1 to 64"},
      {"\"variant\": 3", "\"variant\": -3", "r:7: schedule.variant is not a whole number"},
      {"\"pct\"", "\"best\"", "r:7: schedule.strategy is not a known strategy"},
      {"[\"a.hip\"]", "7", "r:4: program.files is not a list of strings"},
      {"\"key\"", "\"kye\"", "r:3: finding.key is missing"},
      {"[9, 1", "[-9, 1", "r:8: schedule.steps is not a list of lists of whole numbers"},
      {"[9, 1", "[4294967296, 1", "r:8: schedule.steps is not a list of lists of whole numbers"},
      {"\"format\": 1", "\"format\": 99", "r:2: format 99 is from a newer Fenceline"},
      {"\"gpus\": 2,", "\"gpus\": 2,\r\n\"gpus\": 3,",
       "r:7: not a replay file: machine.gpus is given twice"},
      {"60}", "60,}", "r:6: not a replay file: unexpected '}'"},
      {"]]}\n}", "]", "r:8: not a replay file: it ends too soon"},
      {"[0]", std::string(99, '['), "r:8: not a replay file: it is nested too deeply"},
      {"{", {'\xff', '\xfe', '{', '\0'}, "r:1: not a replay file: it is not UTF-8 text"},
      {std::string(kFormat1), "\n", "r:1: not a replay file: it is empty"},
  };
  for (const auto& [from, to, message] : edits)
    EXPECT_EQ(error_with(from, to).substr(0, message.size()), message);
}

TEST(ReplayFile, EveryTruncationIsRefused) {
  for (size_t size = 0; size < kFormat1.size(); ++size) {
    EXPECT_THROW(parse_replay(std::string(kFormat1.substr(0, size)), "r"), InputError);
  }
}

}  // namespace
}  // namespace fenceline
