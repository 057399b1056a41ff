// Checks each CASE in tests/programs against its expectation. See cases.h there.
#include <map>
#include <regex>
#include <sstream>

#include "tests/support/fast_paths.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;

struct Case {
  fs::path file;
  std::string name;
  std::string expectation;
  std::vector<int> lines;
  std::vector<int> culprits;
};

std::ostream& operator<<(std::ostream& out, const Case& one) { return out << one.expectation; }

std::vector<Case> cases_in(const fs::path& file) {
  const std::string text = read_text(file);
  const std::regex declaration(R"re(\nCASE\((\w+),\s*"([^"]*)"\))re");
  std::vector<Case> cases;
  for (std::sregex_iterator match(text.begin(), text.end(), declaration), end; match != end;
       ++match) {
    cases.push_back({file, (*match)[1], (*match)[2]});
  }
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const size_t arrow = line.find("// <- ");
    for (const std::string& name :
         arrow == std::string::npos ? Words{} : split_words(line.substr(arrow + 6))) {
      const bool blames = name.ends_with('!');
      const auto marked =
          std::ranges::find(cases, name.substr(0, name.size() - (blames ? 1 : 0)), &Case::name);
      if (marked == cases.end()) throw std::runtime_error("no case is named " + name);
      (blames ? marked->culprits : marked->lines).push_back(number);
    }
  }
  return cases;
}

std::vector<Case> all_cases() {
  std::vector<Case> all;
  for (const auto& entry : fs::directory_iterator(source_path("tests/programs"))) {
    if (entry.path().extension() == ".hip")
      std::ranges::move(cases_in(entry), std::back_inserter(all));
  }
  return all;
}

Words flags_of(const fs::path& file) {
  const std::string prefix = "// flags: ";
  const std::string text = read_text(file);
  return text.starts_with(prefix)
             ? split_words(text.substr(prefix.size(), text.find('\n') - prefix.size()))
             : Words{};
}

// Removes and returns the expectation for MI300X, if there is one.
std::string take_hardware(Words& words) {
  const std::string prefix = "hardware=";
  if (!words.back().starts_with(prefix)) return "";
  const std::string word = words.back().substr(prefix.size());
  words.pop_back();
  return word;
}

std::string hardware_of(const nlohmann::json& finding) {
  const nlohmann::json& hardware = finding.at("hardware");
  std::string word = hardware["verdict"];
  for (const char* field : {"mechanism", "reason"}) {
    if (hardware.contains(field)) word += "/" + hardware[field].get<std::string>();
  }
  for (const std::string& one : hardware.value("assumptions", Words{})) word += "/" + one;
  return word + (hardware.value("stale_value_fails", false) ? "!" : "");
}

int status_for(const std::string& kind, const std::string& cause) {
  if (kind == "unsupported" || kind == "limit") return 3;
  return kind == "clean" || kind == "output-differs" || cause == "between-gpus" ? 0 : 1;
}

class Programs : public testing::TestWithParam<Case> {
 protected:
  static Outcome check(const Case& one, Words arguments) {
    arguments.insert(arguments.end(), {program_of(one), "--", one.name});
    return workspace().check(arguments);
  }

  static const Workspace& workspace() {
    static const Workspace kWorkspace;
    return kWorkspace;
  }

  static const std::string& program_of(const Case& one) {
    static std::map<fs::path, std::string> built;
    if (!built.contains(one.file))
      built[one.file] = workspace().build(one.file, flags_of(one.file));
    return built[one.file];
  }
};

// Many cases are offered the same diff, of the functions in cases.h.
Outcome check_with_diff(const Case& one, nlohmann::json finding, Words arguments) {
  static std::map<std::pair<fs::path, std::string>, Workspace> copies;
  std::string diff = finding["diff"];
  const std::string folder = one.file.parent_path() / "";
  for (size_t at = diff.find(folder); at != std::string::npos; at = diff.find(folder))
    diff.erase(at, folder.size());
  finding["diff"] = diff;
  const auto [copy, is_new] = copies.try_emplace({one.file, diff});
  const Workspace& workspace = copy->second;
  if (is_new) {
    fs::copy(one.file.parent_path(), workspace.path());
    workspace.apply_diff(finding);
    fs::rename(workspace.path() / workspace.build(one.file.filename(), flags_of(one.file)),
               workspace.path() / "edited");
  }
  arguments.insert(arguments.end(), {"edited", "--", one.name});
  return workspace.check(arguments);
}

void expect_true_fix(const Case& one, const nlohmann::json& finding, const Words& flags) {
  if (finding["cause"] == "unexplained" || finding["cause"] == "writer-finished")
    EXPECT_TRUE(finding["fixes"].empty());
  // Each of these cases has one fault, so the change that the finding proposes must cure it.
  if (is_cured_by_an_order_or_scope(finding["cause"]))
    EXPECT_EQ(finding.value("rerun", nlohmann::json::object()).value("result", ""), "clean");
  // Each diff takes a compilation.
  static const size_t kQuarter = sampled_quarter();
  const size_t own = std::hash<std::string>()(one.file.filename()) % 4;
  if (!finding.contains("diff") || (own != kQuarter && !is_whole_sweep())) return;
  const Outcome edited = check_with_diff(one, finding, flags);
  EXPECT_EQ(edited.status, 0) << edited.out << edited.err;
}

TEST_P(Programs, MeetsItsExpectation) {
  const Case& one = GetParam();
  Words words = split_words(one.expectation);
  const std::string hardware = take_hardware(words);
  const size_t slash = words.front().find('/');
  const std::string kind = words.front().substr(0, slash);
  const std::string cause = slash == std::string::npos ? "" : words.front().substr(slash + 1);
  const Outcome outcome = check(one, {words.begin() + 1, words.end()});
  SCOPED_TRACE(outcome.out + outcome.err);

  ASSERT_EQ(outcome.status, status_for(kind, cause));
  if (is_whole_sweep() && words.size() == 1 && outcome.status != 3) {
    for (const uint64_t schedule : {0, 3})
      expect_same_both_ways(workspace().path() / program_of(one), {one.name}, schedule);
  }
  if (one.file.stem() == "one_schedule") {
    EXPECT_EQ(outcome.report.contains("speaks_for_all"), one.name.starts_with("blind"));
    EXPECT_EQ(outcome.report["schedules"] == 1, one.name.starts_with("blind"));
  }
  // A run that is refused also lists what the file's other cases would be refused for.
  std::vector<nlohmann::json> findings = outcome.report["findings"];
  std::erase_if(findings,
                [](const nlohmann::json& other) { return other["cause"] == "not-reached"; });
  ASSERT_EQ(findings.size(), kind == "clean" ? 0 : 1);
  if (kind == "clean") return;
  const nlohmann::json& finding = findings[0];
  EXPECT_EQ(finding["kind"], kind);
  if (!cause.empty()) EXPECT_EQ(finding["cause"], cause);
  for (const int line : one.lines)
    EXPECT_TRUE(names_line(finding, one.file, line)) << "line " << line;

  nlohmann::json blamed = finding;
  std::erase_if(blamed["locations"].get_ref<nlohmann::json::array_t&>(),
                [](const nlohmann::json& location) { return !location.contains("culprit"); });
  for (const int line : one.culprits)
    EXPECT_TRUE(names_line(blamed, one.file, line)) << "culprit " << line;

  if (!hardware.empty()) EXPECT_EQ(hardware_of(finding), hardware);
  expect_true_fix(one, finding, {words.begin() + 1, words.end()});
}

INSTANTIATE_TEST_SUITE_P(All, Programs, testing::ValuesIn(all_cases()),
                         [](const testing::TestParamInfo<Case>& info) {
                           return info.param.file.stem().string() + "_" + info.param.name;
                         });

}  // namespace
}  // namespace fenceline::test
