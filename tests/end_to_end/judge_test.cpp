// `--judge gfx942`. tests/programs/caches.hip has the verdicts themselves.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Judged : public testing::Test {
 protected:
  static Outcome run(const std::string& command, const std::string& which) {
    static const std::string kProgram = kWorkspace.build(source_path("tests/programs/caches.hip"));
    return kWorkspace.fenceline(
        split_words(command + " " + kProgram + " --schedules 8 --json report.json -- " + which));
  }

  static Words verdicts_of(const std::string& which) {
    Words verdicts;
    const Outcome outcome = run("check", which);
    for (const json& finding : outcome.report["findings"])
      verdicts.push_back(finding["hardware"]["verdict"]);
    return verdicts;
  }

  static inline const Workspace kWorkspace;
};

TEST_F(Judged, OnlyARaceThatHoldsIsExcusedAndOnlyOnRequest) {
  const Outcome formal = run("check", "relaxed_barriers");
  EXPECT_EQ(formal.status, 1);
  EXPECT_EQ(formal.report["judge"], "formal");

  const Outcome held = run("check --judge gfx942", "relaxed_barriers");
  EXPECT_EQ(held.status, 0) << held.out;
  EXPECT_EQ(held.report["judge"], "gfx942");
  EXPECT_EQ(held.report["findings"].at(0)["severity"], "warning");
  EXPECT_THAT(held.out, HasSubstr("on MI300X: holds, assuming SPX, BOUNDARY"));
  EXPECT_THAT(held.out, HasSubstr("judged for gfx942, where 1 race holds"));

  for (const char* which : {"no_exit_barrier", "inbox_is_reused", "agent_updates_across_gpus"})
    EXPECT_EQ(run("check --judge gfx942", which).status, 1) << which;
}

TEST_F(Judged, RacesThatCanFailComeFirst) {
  EXPECT_EQ(verdicts_of("all_verdicts"), (Words{"can-fail", "unknown", "holds"}));
}

TEST_F(Judged, APlainFlagOrdersItsOwnBytesAndNoOthers) {
  EXPECT_EQ(verdicts_of("signal_by_plain_store").at(0), "can-fail");
  EXPECT_EQ(run("check --judge gfx942", "clear_what_was_polled").status, 0);
}

TEST_F(Judged, AReplayKeepsItsJudge) {
  const json finding = run("check --judge gfx942", "relaxed_barriers").report["findings"].at(0);
  const Outcome again =
      kWorkspace.fenceline({"replay", finding["replay"], "--json", "report.json"});
  EXPECT_EQ(again.status, 0) << again.out << again.err;
  EXPECT_EQ(again.report["findings"].at(0)["hardware"], finding["hardware"]);
}

TEST_F(Judged, TheAuditShowsWhatMi300xDoesNotNeed) {
  const auto weakest_forms = [](const std::string& judge) {
    std::multiset<std::string> forms;
    const Outcome outcome = run("audit --judge " + judge, "uniform_read_without_restrict");
    for (const json& site : outcome.report["audit"]["sites"])
      forms.insert(site.value("weakest", "needed"));
    return forms;
  };
  EXPECT_THAT(weakest_forms("formal"), testing::Each("needed"));
  // The reader's loads have returned before its signal, so that needs no write-back.
  EXPECT_THAT(weakest_forms("gfx942"),
              testing::ElementsAre("acquire load, agent scope", "relaxed load, agent scope",
                                   "relaxed store, agent scope", "release store, agent scope"));
}

TEST_F(Judged, OtherGpusAreRefused) {
  kWorkspace.write("equal.hip",
                   "#include <hip/hip_runtime.h>\n__device__ int word;\n"
                   "__global__ void set() { word = 1; }\nint main() { set<<<2, 1>>>(); }\n");
  const Outcome outcome =
      kWorkspace.check(split_words("equal.hip --offload-arch=gfx90a --judge gfx942"));
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("cannot speak for gfx90a"));
  EXPECT_EQ(outcome.report["findings"].at(0)["hardware"]["reason"], "other-gpu");
}

}  // namespace
}  // namespace fenceline::test
