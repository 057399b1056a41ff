// Follows docs/tutorial.md: saves its code, runs its commands, and makes its change.
#include "tests/support/markdown.h"

namespace fenceline::test {
namespace {

std::string patched(std::string code, const Words& diff) {
  std::string before;
  std::string after;
  for (const std::string& line : diff) {
    if (line[0] != '+') before += line.substr(1);
    if (line[0] != '-') after += line.substr(1);
  }
  return code.replace(code.find(before), before.size(), after);
}

// What the commands print, in the page's form.
std::string transcript(const Workspace& workspace, const Words& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (line.starts_with("$ "))
      text += line + workspace.run({"sh", "-c", "exec 2>&1; " + line.substr(2)}).out;
  }
  return text;
}

TEST(Tutorial, DoesWhatItSays) {
  const Workspace workspace;
  std::filesystem::create_directory_symlink(FENCELINE_BUILD_DIR, workspace.path() / "build");
  setenv("HIP_VISIBLE_DEVICES", "-1", 1);
  int transcripts = 0;
  for (const Block& block : blocks_of(read_text(source_path("docs/tutorial.md")))) {
    if (block.language == "cpp") workspace.write("ring.hip", joined(block.lines));
    if (block.language == "diff")
      workspace.write("ring.hip", patched(workspace.read("ring.hip"), block.lines));
    if (block.language != "console") continue;
    EXPECT_EQ(transcript(workspace, block.lines), joined(block.lines));
    ++transcripts;
  }
  EXPECT_EQ(transcripts, 3);
}

// Each of these is a mistake in a scenario that would otherwise pass for clean.
TEST(OwnScenarios, MustCompareSomethingAndGetItRight) {
  const Workspace workspace;
  const std::string program = workspace.build(workspace.write("my scénarios.hip", R"(
#include <fenceline/scenario/scenario.h>
using namespace fenceline::scenario;
const Integer kUnlisted{"unlisted", "", 1, {0, 1}};
const Integer kOutside{"outside", "", 2, {0, 1}};
const Scenario kSilent({.name = "silent", .body = [](Run&) {}});
const Scenario kWrong({.name = "wrong", .body = [](Run& run) {
  constexpr int64_t kBig = int64_t{1} << 62;
  run.expect("big", run.world.full<int64_t>(3, kBig), 3, [](size_t i) { return kBig + i / 2; });
}});
const Scenario kNan({.name = "nan", .body = [](Run& run) {
  run.expect("nan", run.world.full<float>(1, NAN), 1, [](size_t) { return Within{0, INFINITY}; });
}});
const Scenario kForgets({.name = "forgets", .body = [](Run& run) { (void)run[kUnlisted]; }});
const Scenario kDefault({.name = "default", .parameters = {&kOutside}, .body = [](Run&) {}});
const Scenario kOdd({.name = "odd", .refuse = [](const Arguments& arguments) {
  return std::string(arguments.ranks() % 2 == 1 ? "it needs pairs" : "");
}, .body = [](Run&) {}});
)"));
  const auto expect = [&](const std::string& name, int status, const std::string& words) {
    const Outcome outcome =
        workspace.fenceline({"run", program, "--gpus", "1", "--schedules", "1", "--", name});
    EXPECT_EQ(outcome.status, status) << name;
    EXPECT_NE(outcome.err.find(words), std::string::npos) << outcome.err;
  };
  expect("silent", 1, "compared no value");
  expect("wrong", 1, "big[2] is 4611686018427387904, not 4611686018427387905");
  expect("nan", 1, "1 of 1 are wrong");
  expect("forgets", 1, "--unlisted is not among");
  expect("default", 2, "a default outside its range");
  expect("odd", 2, "it needs pairs");
  expect("--ranks", 2, "name one of these scenarios");
  EXPECT_EQ(split_words(workspace.fenceline({"list", "--names", program}).out).size(), 6);
}

}  // namespace
}  // namespace fenceline::test
