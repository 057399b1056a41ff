// Replay files and suppressions, on a program with two separate bugs.
#include "tests/support/product.h"

namespace fenceline::test {
namespace {

constexpr const char* kProgram = R"(#include <hip/hip_runtime.h>
#include "order.h"
__device__ int data, flag, out, total;
__global__ void send_and_receive() {
  if (blockIdx.x == 0) {
    data = 1;
    __atomic_store_n(&flag, 1, ORDER);
  } else {
    while (__atomic_load_n(&flag, __ATOMIC_ACQUIRE) == 0) {}
    out = data;
  }
}
__global__ void count() {
  atomicAdd(&total, 1);
  __hip_atomic_fetch_add(&out, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
int main() {
  send_and_receive<<<2, 1>>>();
  count<<<2, 1>>>();
}
)";

class Saved : public testing::Test {
 protected:
  Saved() {
    workspace.write("two.hip", kProgram);
    workspace.write("order.h", "#define ORDER __ATOMIC_RELAXED\n");
  }

  static nlohmann::json with_cause(const Outcome& outcome, const std::string& cause) {
    for (const auto& finding : outcome.report["findings"]) {
      if (finding["cause"] == cause) return finding;
    }
    throw std::runtime_error("no " + cause + " in:\n" + outcome.out + outcome.err);
  }

  Workspace workspace;
};

TEST_F(Saved, ReplayWritesNoReportOverThePartsOfTheProgram) {
  workspace.write("order.h", "#include \"order.def\"\n");
  workspace.write("order.def", "#define ORDER __ATOMIC_RELAXED\n");
  ASSERT_EQ(workspace.fenceline({"cc", "two.hip", "-o", "two"}).status, 0);
  for (const auto& [program, part] : {std::pair{"two.hip", "order.def"}, {"two", "two"}}) {
    const std::string before = workspace.read(part);
    const std::string file = with_cause(workspace.check({program, "--replay-dir", "saved"}),
                                        "missing-release")["replay"];
    const Outcome refused = workspace.fenceline({"replay", file, "--json", part});
    EXPECT_EQ(refused.status, 2) << part;
    EXPECT_NE(refused.err.find("would overwrite the input"), std::string::npos) << refused.err;
    EXPECT_TRUE(workspace.read(part) == before) << part;
  }
}

TEST_F(Saved, ReplayRepeatsTheFindingFromAnyFolderUntilTheProgramChanges) {
  const Outcome first =
      workspace.check({"two.hip", "--replay-dir", "saved/here", "--strategy", "pct"});
  ASSERT_EQ(first.report["findings"].size(), 2);
  const nlohmann::json found = with_cause(first, "missing-release");
  EXPECT_EQ(found["rerun"]["result"], "other-findings");
  const std::string file = workspace.path() / found["replay"].get<std::string>();

  const Workspace elsewhere;
  const Outcome again = elsewhere.fenceline({"replay", file, "--steps", "--json", "report.json"});
  ASSERT_EQ(again.report["findings"].size(), 1) << again.err;
  const nlohmann::json& repeated = again.report["findings"][0];
  EXPECT_EQ(repeated["locations"], found["locations"]);
  std::vector<int> lines;
  for (const auto& step : repeated["steps"]) lines.push_back(step["line"]);
  EXPECT_EQ(lines.front(), 18);
  EXPECT_EQ(std::ranges::count(lines, 7), 1);
  EXPECT_EQ(lines.back(), 9);

  workspace.write("order.h", "#define ORDER __ATOMIC_RELEASE\n");
  const Outcome refused = elsewhere.fenceline({"replay", file});
  EXPECT_EQ(refused.status, 2);
  EXPECT_NE(refused.err.find("order.h has changed"), std::string::npos) << refused.err;
}

TEST_F(Saved, GdbStopsAtThePlainOrAtomicAccess) {
  if (workspace.run({"gdb", "--version"}).status != 0)
    GTEST_SKIP() << kSkipped << "there is no gdb";
  const Outcome first = workspace.check({workspace.build("two.hip", {"-g"})});
  for (const auto& [cause, line] :
       {std::pair{"missing-release", "10"}, {"scope-too-narrow", "15"}}) {
    const Outcome stopped = workspace.fenceline(
        {"replay", with_cause(first, cause)["replay"], "--gdb", "--", "-batch"});
    if (stopped.err.find("ptrace") != std::string::npos)
      GTEST_SKIP() << kSkipped << "debugging is not permitted here";
    EXPECT_NE(stopped.out.find(std::string("two.hip:") + line + "\n"), std::string::npos)
        << stopped.out << stopped.err;
  }
}

TEST_F(Saved, SuppressionsHideOnlyWhatTheyName) {
  const std::string program = workspace.build("two.hip");
  workspace.write(
      "one.supp",
      "format 1\nkind=race file=two.hip line=7 reason=\"the signal\"\nkind=deadlock reason=old\n");
  const Outcome one = workspace.check({"--suppress", "one.supp", program});
  EXPECT_EQ(one.report["findings"].size(), 1);
  EXPECT_EQ(with_cause(one, "scope-too-narrow")["rerun"]["result"], "clean");
  EXPECT_NE(one.out.find("one.supp:3 matched nothing"), std::string::npos) << one.out;

  workspace.write("other.supp", "format 1\nfunction=count reason=statistics\n");
  const Outcome both =
      workspace.check({program, "--suppress", "one.supp", "--suppress", "other.supp"});
  EXPECT_EQ(both.status, 0);
  EXPECT_NE(both.out.find("2 findings suppressed"), std::string::npos) << both.out;
}

TEST_F(Saved, SuppressedFindingThatStopsTheProgramIsNotClean) {
  workspace.write("stops.hip", "#include <cstdlib>\nint main() { std::abort(); }\n");
  workspace.write("all.supp", "format 1\nkind=program-failed reason=known\n");
  EXPECT_EQ(workspace.check({"stops.hip", "--suppress", "all.supp"}).status, 3);
}

}  // namespace
}  // namespace fenceline::test
