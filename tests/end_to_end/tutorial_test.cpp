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
    if (block.language == "cpp")
      workspace.write(block.lines.front() == "// relay.hip\n" ? "relay.hip" : "ring.hip",
                      joined(block.lines));
    if (block.language == "diff")
      workspace.write("ring.hip", patched(workspace.read("ring.hip"), block.lines));
    if (block.language != "console") continue;
    EXPECT_EQ(transcript(workspace, block.lines), joined(block.lines));
    ++transcripts;
  }
  EXPECT_EQ(transcripts, 4);
}

}  // namespace
}  // namespace fenceline::test
