// A suppression accepts one bug, and hides no other between the same lines.
#include "tests/support/product.h"

namespace fenceline::test {
namespace {

TEST(Suppressing, LeavesTheSecondBug) {
  const Workspace workspace;
  const std::string program = workspace.build(source_path("tests/verdicts/accepted.hip"));
  const std::vector<std::array<std::string, 3>> protocols{
      {"exchange", "relaxed_barrier", "buffer-reused-too-early"},
      {"hand_over", "narrow_signal", "no-barrier-before-signal"},
      {"gather", "relaxed_wait", "too-few-arrivals"}};
  for (const auto& [name, function, cause] : protocols) {
    SCOPED_TRACE(name);
    workspace.write("known", "format 1\nkind=race function=" + function + " reason=measured\n");
    EXPECT_EQ(workspace.check({program, "--", name + "_right"}).status, 1);
    const Outcome right = workspace.check({program, "--suppress", "known", "--", name + "_right"});
    EXPECT_EQ(right.status, 0) << right.out;
    EXPECT_EQ(right.report["suppressions"][0]["used"], true);

    const Outcome wrong = workspace.check({program, "--suppress", "known", "--", name + "_wrong"});
    ASSERT_EQ(wrong.report["findings"].size(), 1) << wrong.out;
    EXPECT_EQ(wrong.report["findings"][0]["cause"], cause) << wrong.out;
    const Outcome again = workspace.fenceline(
        {"replay", wrong.report["findings"][0]["replay"], "--json", "report.json"});
    EXPECT_EQ(again.report["findings"][0]["cause"], cause) << again.out << again.err;
  }
}

}  // namespace
}  // namespace fenceline::test
