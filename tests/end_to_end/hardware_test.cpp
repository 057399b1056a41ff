// What runs on real GPUs, as far as it can be tested without one.
#include <gmock/gmock.h>

#include <regex>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;

const std::string kLitmus = FENCELINE_BUILD_DIR "/bin/fenceline-litmus";

Outcome survey(const std::string& program, const std::string& words) {
  Words command = split_words("--hardware --json report.json " + words);
  command.insert(command.begin(), program);
  return Workspace().run(command);
}

TEST(Survey, NamesWhatFailsAndHow) {
  const Outcome outcome = survey(FENCELINE_PRETENDER, "--ranks 2 --seconds 1");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.report["verdict"], "errors");
  const json& findings = outcome.report["findings"];
  ASSERT_EQ(findings.size(), 5);
  EXPECT_THAT(findings[0]["message"].get<std::string>(), HasSubstr("ended by a signal"));
  EXPECT_EQ(findings[1]["kind"], "deadlock");
  EXPECT_EQ(findings[1]["message"],
            "hangs --ranks 2 --stress 100, in stress run 1 --dtype fp16, made no progress for 1 s");
  EXPECT_EQ(findings[2]["severity"], "inconclusive");
  EXPECT_THAT(findings[3]["message"].get<std::string>(), HasSubstr("stops-early"));
  EXPECT_EQ(findings[4]["notes"][0],
            "a \"quote\", a \\, a\ttab, \u00e9, and \ufffd\ufffd\ufffd\ufffd");
}

TEST(Survey, IsCleanOnlyIfEverythingRanAndWasRight) {
  EXPECT_EQ(survey(FENCELINE_PRETENDER, "right").report["verdict"], "clean");
  EXPECT_EQ(survey(FENCELINE_PRETENDER, "right refuses").status, 3);
  EXPECT_EQ(Workspace()
                .run({"env", "--ignore-signal=CHLD", FENCELINE_PRETENDER, "--hardware", "refuses"})
                .status,
            3);
  for (const char* words :
       {"nothing", "--ranks 2,,4", "--ranks 65", "--runs 0", "--seconds", "--json no/such/file"})
    EXPECT_EQ(survey(FENCELINE_PRETENDER, words).status, 2) << words;
}

TEST(Stress, RanksThatShareGpusAreCleanInTheSimulator) {
  for (const char* name : {"producer-consumer", "device-barrier", "atomics", "generated",
                           "gemm-all-scatter", "all-reduce"}) {
    for (const char* gpus : {"1", "2"}) {
      const Outcome outcome =
          Workspace().fenceline({"run", name, "--gpus", gpus, "--hardware-queues", "32",
                                 "--schedules", "3", "--", "--ranks", "3", "--stress", "3"});
      EXPECT_EQ(outcome.status, 0) << name << outcome.out << outcome.err;
      EXPECT_THAT(outcome.out, HasSubstr("are right on 3 ranks\nclean: no error in 3 schedules\n"));
    }
  }
}

TEST(Stress, TakesEveryOpenChoiceInTurn) {
  const Outcome outcome = Workspace().fenceline(split_words(
      "run all-gather --gpus 1 --schedules 1 -- --stress 4 --dtype fp32 --timed-calls 2"));
  EXPECT_THAT(
      outcome.out,
      HasSubstr("stress run 2 --variant pull --data alternating\ntimed: 988 bytes a rank in "));
  EXPECT_THAT(outcome.out, HasSubstr("stress run 3 --variant push --data exact\n"));
}

TEST(LitmusTable, IsWhatTheExhaustiveSearchProduces) {
  const Workspace workspace;
  std::istringstream table(workspace.run({kLitmus, "--allowed"}).out);
  int tests = 0;
  for (std::string line; std::getline(table, line); ++tests) {
    const Words words = split_words(line);
    for (const char* gpus :
         words[0].ends_with("system") ? std::vector{"1", "4"} : std::vector{"1"}) {
      fs::remove(workspace.path() / "seen");
      const Outcome outcome = workspace.check(
          {kLitmus, "--gpus", gpus, "--exhaustive", "--", "--once", words[0], "seen"});
      EXPECT_EQ(outcome.report["exhaustive"], "finished") << line << outcome.out;
      const Words seen = split_words(workspace.read("seen"));
      EXPECT_EQ(std::set(seen.begin(), seen.end()), std::set(words.begin() + 1, words.end()))
          << words[0];
    }
  }
  EXPECT_EQ(tests, 36);
}

// The simulator stands in for a GPU that is weaker than the table says.
TEST(LitmusTable, AnOutcomeOutsideItFails) {
  const Workspace workspace;
  for (const char* name : {"litmus.hip", "batch.h", "tests.h"}) {
    workspace.write(
        name, std::regex_replace(read_text(source_path("scenarios/litmus") / name),
                                 std::regex("0b00, Order::kSeqCst"), "0b00, Order::kRelaxed"));
  }
  const Outcome outcome =
      workspace.check(split_words("litmus.hip --gpus 1 --schedules 1 --strategy oldest-value -- "
                                  "--rounds 1 --troupes 1 --noise 0 --json own.json"));
  EXPECT_EQ(outcome.status, 1) << outcome.out << outcome.err;
  const json findings = json::parse(workspace.read("own.json"))["findings"];
  ASSERT_FALSE(findings.empty());
  for (const json& finding : findings) {
    EXPECT_THAT(finding["message"].get<std::string>(),
                testing::ContainsRegex("^store-buffering/(relaxed|acq-rel)/.* gave 00"));
  }
}

TEST(HipCpu, SaysWhatIsMissing) {
  const Outcome outcome =
      Workspace().run({"cmake", "-S", source_path(""), "-B", "build", "--preset", "hip-cpu",
                       "-DCMAKE_DISABLE_FIND_PACKAGE_hip_cpu_rt=ON"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("needs AMD's HIP-CPU"));
}

TEST(HipCpu, PassesWhatIsCorrectAndReportsTheGallery) {
  const std::string program = FENCELINE_BUILD_DIR "/hip-cpu/bin/fenceline-scenarios";
  if (!fs::exists(program)) GTEST_SKIP() << program << " is absent; the hip-cpu preset builds it";
  EXPECT_EQ(survey(program, "--ranks 2,8 --runs 1").status, 0);
  for (const auto& [name, words] : {std::pair{"relaxed-signal", "does not release the data"},
                                    {"no-acquire", "does not acquire the data"},
                                    {"agent-scope", "a scope does not include"},
                                    {"missing-fence", "may overtake the earlier put"},
                                    {"consumer-queued-first", "is queued behind"},
                                    {"grid-not-resident", "is not resident"}}) {
    const Outcome outcome = Workspace().run({program, std::string("bug/") + name, "--ranks", "2"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
}

}  // namespace
}  // namespace fenceline::test
