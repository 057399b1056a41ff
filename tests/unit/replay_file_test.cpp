#include "checkers/explore/replay_file.h"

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
  EXPECT_EQ(replay.key, "race|a.hip:3;|a.hip:3;|");
  EXPECT_EQ(replay.directory, "..");
  EXPECT_EQ(replay.subject.compile_flags.at(0), "-DN=2");
  EXPECT_EQ(replay.subject.arguments.at(0), "4");
  EXPECT_EQ(replay.fingerprints.at("a.hip"), "00ff");
  EXPECT_EQ(replay.machine.gpus, 2);
  EXPECT_EQ(replay.schedule.seed, UINT64_MAX);
  EXPECT_EQ(replay.schedule.script.steps.at(1).values, (std::vector<uint32_t>{1, 2}));
}

TEST(ReplayFile, Format2KeepsQueuesAndCalmSteps) {
  ReplayFile replay = parse_replay(std::string(kFormat1), "r");
  EXPECT_EQ(replay.machine.hardware_queues, 4);
  EXPECT_TRUE(replay.schedule.calm.empty());
  replay.machine.hardware_queues = 1;
  replay.schedule.calm = {{3, 9}, {12, UINT64_MAX}};
  const ReplayFile again = parse_replay(format_replay(replay), "r");
  EXPECT_EQ(again.machine.hardware_queues, 1);
  EXPECT_EQ(again.schedule.calm, replay.schedule.calm);
}

TEST(ReplayFile, NamesWhatIsWrong) {
  EXPECT_EQ(error_with("\"gpus\": 2", "\"gpus\": 0"), "r: machine.gpus must be from 1 to 64");
  EXPECT_EQ(error_with("\"variant\": 3", "\"variant\": -3"),
            "r: schedule.variant is not a whole number");
  EXPECT_EQ(error_with("\"pct\"", "\"best\""), "r: schedule.strategy is not a known strategy");
  EXPECT_EQ(error_with("[\"a.hip\"]", "7"), "r: program.files has the wrong type");
  EXPECT_EQ(error_with("\"key\"", "\"kye\""), "r: finding.key is missing");
  EXPECT_TRUE(
      error_with("\"format\": 1", "\"format\": 3").starts_with("r: format is from a newer"));
}

TEST(ReplayFile, EveryTruncationIsRefused) {
  for (size_t size = 0; size < kFormat1.size(); ++size) {
    EXPECT_THROW(parse_replay(std::string(kFormat1.substr(0, size)), "r"), InputError);
  }
}

}  // namespace
}  // namespace fenceline
