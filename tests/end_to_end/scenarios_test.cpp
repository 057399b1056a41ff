// `fenceline list` and `fenceline run`, on the scenarios that come with Fenceline.
#include <gmock/gmock.h>

#include <regex>

#include "tests/support/scenarios.h"

namespace fenceline::test {
namespace {

using testing::HasSubstr;

const Words kSignalling{"atomics",      "device-barrier", "fence-order", "producer-consumer",
                        "put-get-copy", "put-signal",     "quiet"};

TEST(Signalling, IsCleanOnEveryNumberOfGpus) {
  for (const std::string& name : kSignalling) {
    for (const int gpus : {1, 2, 3, 4, 8}) expect_clean(name, gpus, "");
  }
}

TEST(Signalling, IsCleanForEveryType) {
  for (const std::string type : {"int8", "int16", "int64", "fp16", "bf16", "fp32", "fp64"}) {
    expect_clean("atomics", 3, "--dtype " + type);
    expect_clean("put-get-copy", 3, "--dtype " + type);
    expect_clean("put-get-copy", 2, "--rows 5 --columns 48 --dtype " + type);
  }
}

TEST(Signalling, IsCleanForEveryTeam) {
  for (const std::string team : {"thread", "wavefront", "workgroup"}) {
    const std::string flags = "--items 5 --team " + team;
    for (const char* name : {"fence-order", "quiet", "device-barrier"})
      expect_clean(name, 3, flags);
    expect_clean("put-signal", 3, flags + " --signal add");
    expect_clean("put-signal", 3, flags + " --call nbi");
  }
  expect_clean("producer-consumer", 2, "--rounds 200 --slots 1 --workgroups 1 --items 3");
}

struct KnownBug {
  std::string name;
  std::string kind;
  std::string cause;
};

std::vector<KnownBug> known_bugs() {
  const std::string list = Workspace().fenceline({"list"}).out;
  const std::regex line(R"((bug/\S+) .* \[(\S+)/(\S+)\])");
  std::vector<KnownBug> bugs;
  for (std::sregex_iterator match(list.begin(), list.end(), line), end; match != end; ++match) {
    bugs.push_back({(*match)[1], (*match)[2], (*match)[3]});
  }
  return bugs;
}

int marked_line(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  const size_t mark = text.find("// Fault");
  return mark == std::string::npos
             ? 0
             : 1 + static_cast<int>(std::ranges::count(text.substr(0, mark), '\n'));
}

void expect_clean_with_diff(const std::filesystem::path& file, const nlohmann::json& finding) {
  const Workspace copy;
  std::filesystem::copy(source_path("scenarios"), copy.path() / "scenarios",
                        std::filesystem::copy_options::recursive);
  copy.apply_diff(finding);
  const char* references = FENCELINE_BUILD_DIR "/scenarios/libfenceline_reference.a";
  const Outcome edited =
      copy.fenceline({"run", file.lexically_relative(source_path("")), references, "--gpus", "4"});
  EXPECT_EQ(edited.status, 0) << edited.out << edited.err;
}

TEST(Gallery, EachBugIsOneFindingWithItsCauseAndLine) {
  const std::vector<KnownBug> bugs = known_bugs();
  const auto files =
      std::ranges::count_if(std::filesystem::directory_iterator(source_path("scenarios/bug")),
                            [](const auto& entry) { return entry.path().extension() == ".hip"; });
  ASSERT_EQ(bugs.size(), files);
  for (const KnownBug& bug : bugs) {
    const Outcome outcome =
        Workspace().fenceline({"run", bug.name, "--gpus", "4", "--json", "report.json"});
    SCOPED_TRACE(bug.name + "\n" + outcome.out + outcome.err);
    ASSERT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.report["findings"].size(), 1);
    const nlohmann::json& finding = outcome.report["findings"][0];
    EXPECT_EQ(finding["kind"], bug.kind);
    EXPECT_EQ(finding["cause"], bug.cause);
    // Neither of these two has failed on a GPU.
    if (bug.kind == "race")
      EXPECT_EQ(finding["hardware"]["verdict"] == "holds",
                bug.name == "bug/agent-scope" || bug.name == "bug/no-acquire");
    const auto file =
        source_path("scenarios/" + std::regex_replace(bug.name, std::regex("-"), "_") + ".hip");
    // An oracle does not know where a result went wrong, and a missing edge is in a program's data.
    EXPECT_EQ(names_line(finding, file, marked_line(file)),
              bug.cause != "wrong-result" && bug.name != "bug/missing-edge");
    if (finding.contains("rerun") || is_cured_by_an_order_or_scope(bug.cause))
      EXPECT_EQ(finding.value("rerun", nlohmann::json::object()).value("result", ""), "clean");
    EXPECT_EQ(finding.contains("diff"), is_cured_by_an_order_or_scope(bug.cause));
    if (finding.contains("diff")) expect_clean_with_diff(file, finding);
    for (const auto& location : finding["locations"]) {
      EXPECT_THAT(location.value("file", ""), testing::Not(HasSubstr("device/")));
    }
  }
}

TEST(Gallery, ARankThatOthersWaitForIsListedFirst) {
  for (const char* gpus : {"2", "3"}) {
    const Outcome outcome = Workspace().fenceline(
        {"run", "bug/idle-rank-never-signals", "--gpus", gpus, "--json", "report.json"});
    EXPECT_THAT(outcome.report["findings"][0]["locations"][0].dump(), HasSubstr("send_tokens"));
  }
}

TEST(Commands, ReportsNameTheAllocationAndReplay) {
  const Workspace workspace;
  const Outcome first = workspace.fenceline({"run", "bug/missing-fence", "--gpus", "2"});
  EXPECT_THAT(first.out, testing::ContainsRegex("GPU .'s inbox \\(allocated at ring.h:"));
  const Outcome again = workspace.fenceline(
      {"replay", "fenceline-replays/bug-missing-fence.race-1.json", "--json", "report.json"});
  ASSERT_EQ(again.status, 1) << again.err;
  EXPECT_EQ(again.report["findings"][0]["cause"], "missing-fence");
}

TEST(Commands, ADeadlockNamesNoOtherScenario) {
  const Outcome outcome = Workspace().fenceline(split_words("run bug/consumer-queued-first"));
  ASSERT_EQ(outcome.status, 1);
  EXPECT_EQ(
      std::regex_replace(outcome.out, std::regex("consumer_queued_first.hip"), "").find(".hip"),
      std::string::npos);
}

TEST(Commands, ListNamesOneALine) {
  const Outcome names = Workspace().fenceline({"list", "--names"});
  EXPECT_EQ(names.err, "");
  const Words words = split_words(names.out);
  EXPECT_EQ(words.size(), std::ranges::count(names.out, '\n'));
  EXPECT_THAT(words, testing::IsSupersetOf(kSignalling));
}

TEST(Commands, HelpShowsRangesAndDefaults) {
  const Outcome help = Workspace().fenceline({"run", "put-signal", "--", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("thread, wavefront, workgroup (default workgroup)"));
  EXPECT_THAT(help.out, HasSubstr("1 to 4096 (default 36)"));
}

TEST(Commands, BadUsageIsRefusedBeforeAnythingRuns) {
  expect_refused("nothing", "no scenario named 'nothing'");
  expect_refused("nothing.hip", "no such file");
  expect_refused("quiet 5", "parameters go after --");
  expect_refused("quiet -DX", "already built");
  expect_refused("quiet -- --size 1", "'--size' is not a parameter of quiet");
  expect_refused("quiet -- --items", "--items needs a value");
  expect_refused("quiet -- --items 0", "'0' is not a whole number from 1 to 65536");
  expect_refused("quiet -- --items=3x", "'3x' is not a whole number");
  expect_refused("quiet -- --team grid", "not one of thread, wavefront, workgroup");
  expect_refused("quiet --gpus 2 -- --ranks 3", "needs 3 GPUs here, and has 2");
  expect_refused("bug/third-party-copy --gpus 2", "needs 3 GPUs");
}

}  // namespace
}  // namespace fenceline::test
