// SARIF, JUnit, traces and the terminal, each against the JSON report of the same check.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// It races, unless its argument makes it reach what is not modelled.
constexpr const char* kTwoKernels = R"(#include <hip/hip_runtime.h>
__device__ int data, flag, copy;
__global__ void pass() {
  if (blockIdx.x == 0) {
    /* é<&> */ data = 1;
    __hip_atomic_store(&flag, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  } else {
    while (!__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)) {}
    copy = data;
  }
}
int main(int argc, char**) {
  if (argc > 1) return hipDestroyTextureObject(nullptr);
  puts("the program's own");
  pass<<<2, 1>>>();
})";

class Formats : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    work_.emplace().write("my \u00e9 <&>.hip", kTwoKernels);
    work_->build("my \u00e9 <&>.hip", {"-o", "program"});
  }
  static void TearDownTestSuite() { work_.reset(); }

  static Outcome check(const std::string& flags) {
    return work_->check(split_words("program " + flags));
  }
  static std::string xpath(const std::string& query) {
    const Outcome outcome = work_->run({"xmllint", "--xpath", query, "out.xml"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out.substr(0, outcome.out.find_last_not_of('\n') + 1);
  }

  // NOLINTNEXTLINE(readability-identifier-naming)
  static inline std::optional<Workspace> work_;
};

TEST_F(Formats, SarifStandsAtTheLineToChange) {
  const Outcome outcome = check("--sarif out.sarif");
  const json sarif = json::parse(work_->read("out.sarif"));
  EXPECT_EQ(sarif["version"], "2.1.0");
  const json& run = sarif["runs"][0];
  ASSERT_EQ(run["results"].size(), 1);
  const json& result = run["results"][0];
  EXPECT_EQ(result["level"], "error");
  EXPECT_EQ(run["tool"]["driver"]["rules"][result["ruleIndex"].get<int>()]["id"], "race");
  EXPECT_THAT(result["message"]["text"], HasSubstr("the signal does not release the data"));
  const json& place = result["locations"][0]["physicalLocation"];
  EXPECT_EQ(place["artifactLocation"]["uri"], "my%20%C3%A9%20%3C%26%3E.hip");
  EXPECT_EQ(place["region"]["startLine"], 6);

  // SARIF counts characters, and the compiler counts bytes.
  const json& write = outcome.report["findings"][0]["locations"][0];
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["region"],
            (json{{"startLine", 5}, {"startColumn", write["column"].get<int>() - 1}}));
}

TEST_F(Formats, JunitFailsForAnError) {
  const Outcome outcome = check("--junit out.xml");
  EXPECT_EQ(xpath("concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors)"), "110");
  EXPECT_EQ(xpath("string(//failure/@message)"),
            outcome.report["findings"][0].value("message", ""));
  EXPECT_THAT(xpath("string(//failure)"), HasSubstr("/* \u00e9<&> */ data = 1;"));

  work_->write("known", "format 1\nkind=race reason=known");
  EXPECT_EQ(check("--junit out.xml --suppress known").status, 0);
  EXPECT_EQ(xpath("concat(count(//testcase), count(//failure), count(//error))"), "100");
}

TEST_F(Formats, InconclusiveDoesNotPassForClean) {
  EXPECT_EQ(check("--junit out.xml --sarif out.sarif -- texture").status, 3);
  EXPECT_EQ(xpath("count(//error)"), "1");
  const json run = json::parse(work_->read("out.sarif"))["runs"][0];
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
  EXPECT_EQ(run["results"][0]["level"], "error");
}

TEST_F(Formats, EachFlowOfATraceJoinsTwoSlices) {
  check("--trace out.json");
  const json events = json::parse(work_->read("out.json"))["traceEvents"];
  const auto slice_under = [&](const json& end) {
    const auto found = std::find_if(events.begin(), events.end(), [&](const json& one) {
      return one["ph"] == "X" && one["tid"] == end["tid"] && one["ts"] == end["ts"];
    });
    return found == events.end() ? "nothing" : (*found)["name"].get<std::string>();
  };
  std::map<int, std::string> flows;
  Words names;
  for (const json& event : events) {
    if (event["ph"] == "s" || event["ph"] == "f") flows[event["id"]] += slice_under(event) + ";";
    names.push_back(event["ph"] == "M" ? event["args"].value("name", "") : event.value("name", ""));
  }
  EXPECT_THAT(flows, testing::UnorderedElementsAre(
                         testing::Pair(testing::_, "finding: signal;finding: wait;"),
                         testing::Pair(testing::_, "finding: write;finding: read;")));
  EXPECT_THAT(
      names, testing::IsSupersetOf({"[GPU 0]", "[null stream]", "[null stream, block 1]", "pass"}));
}

TEST_F(Formats, AReplayThatReachesALimitSaysSo) {
  const std::string file = check("").report["findings"][0]["replay"];
  json replay = json::parse(work_->read(file));
  replay["machine"]["max_threads"] = 1;
  work_->write(file, replay.dump());
  const Outcome outcome = work_->fenceline({"replay", file, "--trace", "out.json"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("--max-threads"));
  EXPECT_THAT(outcome.err, HasSubstr("the trace is cut short"));
}

TEST_F(Formats, FilesChangeNothingThatIsPrinted) {
  const Outcome plain = check("");
  const Outcome with_files = check("--html out.html --trace out.json");
  EXPECT_EQ(with_files.out, plain.out);
  EXPECT_EQ(with_files.report, plain.report);
  EXPECT_EQ(with_files.err, "");
  EXPECT_EQ(plain.out.rfind("the program's own"), 0);
  EXPECT_THAT(plain.out, HasSubstr(".hip:9:12 "));
}

TEST_F(Formats, OnlyATerminalGetsColour) {
  const auto is_coloured = [](const std::string& variables, const char* redirection = "") {
    const std::string command = "env -u NO_COLOR TERM=xterm " + variables +
                                " '" FENCELINE_PROGRAM "' check program " + redirection;
    const Outcome outcome = work_->run({"sh", "-c", "script -qc \"$0\" /dev/null", command});
    EXPECT_THAT(outcome.out, HasSubstr("does not release"));
    return outcome.out.find("\x1b[0m") != std::string::npos;
  };
  EXPECT_TRUE(is_coloured(""));
  EXPECT_TRUE(is_coloured("NO_COLOR="));
  EXPECT_FALSE(is_coloured("NO_COLOR=1"));
  EXPECT_FALSE(is_coloured("TERM=dumb"));
  EXPECT_FALSE(is_coloured("", "| cat"));
}

}  // namespace
}  // namespace fenceline::test
