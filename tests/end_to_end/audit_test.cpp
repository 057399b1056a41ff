// `fenceline audit`.
#include <gmock/gmock.h>

#include <regex>

#include "tests/support/scenarios.h"

namespace fenceline::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Audit : public testing::Test {
 protected:
  static Outcome audit(const std::string& words) {
    static const std::string kProgram = kWorkspace.build(source_path("tests/audit/sites.hip"));
    return kWorkspace.fenceline(
        split_words("audit " + kProgram + " --json report.json --gpus 1 " + words));
  }

  static inline const Workspace kWorkspace;
};

std::map<int, std::multiset<std::string>> marks_in(const std::filesystem::path& file) {
  std::map<int, std::multiset<std::string>> marks;
  std::istringstream lines(read_text(file));
  int number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    std::smatch match;
    if (!std::regex_search(line, match, std::regex(R"(// audit( below)?: (.*?)(?: \| (.*))?$)")))
      continue;
    std::multiset<std::string>& own = marks[number + (match[1].matched ? 1 : 0)];
    own.insert(match[2]);
    if (match[3].matched) own.insert(match[3]);
  }
  return marks;
}

TEST_F(Audit, FindsTheWeakestFormOfEachSite) {
  const Outcome outcome = audit("");
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  std::map<int, std::multiset<std::string>> found;
  for (const json& site : outcome.report["audit"]["sites"]) {
    found[site["location"]["line"]].insert(
        site.value("weakest", site["result"].get<std::string>()) +
        (site.value("stronger_elsewhere", false) ? ", but not for all" : ""));
    for (const json& trial : site["trials"]) {
      EXPECT_EQ(trial.contains("finding"), trial["result"] == "needed");
      EXPECT_TRUE(trial["result"] == "needed" || trial["schedules"] == 64);
    }
  }
  EXPECT_EQ(found, marks_in(source_path("tests/audit/sites.hip")));
  EXPECT_THAT(outcome.out,
              HasSubstr("no failure in 64 schedules with this weaker form: relaxed store"));
  EXPECT_EQ(outcome.report["audit"]["together"]["finding"]["cause"], "missing-release");
}

TEST_F(Audit, AuditsOnlyWhatIsCleanAsWritten) {
  const Outcome outcome = audit("--schedules 11 -- racy");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_FALSE(outcome.report.contains("audit"));
  EXPECT_EQ(audit("--max-iterations 1").status, 3);
}

TEST_F(Audit, SuppressionsHideNothingThatAWeakerFormCauses) {
  kWorkspace.write("all.supp", "format 1\nkind=race reason=all\n");
  const Outcome outcome = audit("--schedules 11 --suppress all.supp -- racy");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("if relaxed load, agent scope: race"));
}

TEST(AuditOfScenario, TakesAShmemFenceOrQuietAsOneSite) {
  const Outcome outcome =
      Workspace().fenceline(split_words("audit quiet --gpus 3 --schedules 11 --json report.json"));
  ASSERT_EQ(outcome.report["audit"]["sites"].size(), 1);
  const json& site = outcome.report["audit"]["sites"][0];
  EXPECT_EQ(site["form"], "shmem quiet");
  EXPECT_EQ(site["trials"][0]["finding"]["cause"], "missing-quiet");
}

// Lines whose form no run shows to be needed, by file and function. docs/validation.md says why
// they stay.
const std::multiset<std::string> kKept{
    "device/backend/hip.h sync_wavefront", "device/backend/hip.h sync_wavefront",
    "device/backend/hip.h sync_wavefront", "kernels/gpu/all_reduce.h with_lock"};

// The lines of device/ and kernels/ that choose to synchronise, as opposed to carrying that out.
class LibraryLines {
 public:
  void audit(const std::string& words) {
    const Outcome outcome =
        Workspace().fenceline(split_words("audit --library --json report.json " + words));
    ASSERT_EQ(outcome.status, 0) << words << outcome.out << outcome.err;
    for (const json& site : outcome.report["audit"]["sites"]) add(site);
  }

  std::multiset<std::string> never_needed() const {
    std::multiset<std::string> found;
    for (const auto& [line, needed] : needed_) {
      if (!needed) found.insert(line.first);
    }
    std::printf("%zu lines, of which %zu are not shown to be needed\n", needed_.size(),
                found.size());
    return found;
  }

 private:
  void add(const json& site) {
    static const std::regex kFile(
        R"((device/(shmem|barrier|team|backend/hip)|kernels/gpu/\w+)\.h$)");
    for (const json& frame : site["location"]["stack"]) {
      const std::string file = frame["file"];
      const std::string whole = frame["function"];
      const std::string function = whole.substr(0, whole.find('<'));
      std::smatch match;
      if (!std::regex_search(file, match, kFile) || function == "sync" ||
          (match[2] == "backend/hip" && function != "sync_wavefront"))
        continue;
      needed_[{match.str() + " " + function, frame["line"]}] |= site["result"] == "needed";
      return;
    }
  }

  std::map<std::pair<std::string, int>, bool> needed_;
};

TEST(AuditOfLibrary, EveryLineIsNeededOrHasAReasonToStay) {
  LibraryLines lines;
  for_each_variant([&](const std::string& name, const std::string& variant) {
    if (name == "all-to-all" || name == "broadcast") return;  // They have all-gather's kernels.
    std::string words = name + " --gpus 3 --schedules 2 -- --iterations 2 --dtype fp32 " + variant;
    words += name == "flash-decode" ? " --sequences 1" : " --n 24";
    if (name.find("gemm") != std::string::npos) words += " --tile-k 4";
    lines.audit(words);
  });
  for (const char* words : {"producer-consumer", "put-signal", "put-signal -- --signal add",
                            "fence-order -- --team wavefront", "device-barrier", "generated"})
    lines.audit(std::string("--gpus 3 --schedules 2 ") + words);
  lines.audit(source_path("tests/audit/library.hip").string() + " --gpus 2");
  EXPECT_EQ(lines.never_needed(), kKept);
}

}  // namespace
}  // namespace fenceline::test
