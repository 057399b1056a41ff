// Which folders may include which. docs/architecture.md gives the reasons.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <regex>

namespace fenceline {
namespace {

namespace fs = std::filesystem;
using Prefixes = std::vector<std::string>;

struct Rule {
  std::string files;
  Prefixes may_include;
};

Prefixes operator+(Prefixes a, const Prefixes& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// The rest of sim/support needs LLVM, which a checked program does not load.
const Prefixes kContract{
    "sim/abi/",          "sim/support/dcheck.h",   "sim/support/packing.h",
    "sim/support/raw.h", "sim/support/round_up.h", "sim/support/system_limit.h"};
const Prefixes kModel = kContract + Prefixes{"sim/model/"};
const Prefixes kCheckers = kModel + Prefixes{"checkers/.",         "checkers/causes/",
                                             "checkers/hardware/", "checkers/memory/",
                                             "checkers/progress/", "checkers/races/",
                                             "checkers/settled/",  "checkers/transfers/",
                                             "checkers/report/.",  "checkers/report/diagrams/"};

// The first rule that fits a file applies. A file may always include those in its own folder.
const std::vector<Rule> kRules{
    {"sim/support/", {"llvm/"}},
    {"sim/abi/", {"sim/support/"}},
    {"sim/model/", kContract},
    {"sim/schedule/", kModel},
    {"sim/headers/", {"sim/headers/"}},
    {"sim/libraries/", {"sim/libraries/"}},
    {"sim/engine/", kModel + Prefixes{"sim/schedule/", "sim/engine/", "sim/headers/"}},
    {"sim/runtime/", kModel + Prefixes{"sim/schedule/", "sim/engine/", "sim/runtime/"}},
    {"sim/threaded/", kCheckers},
    {"sim/compiler/driver/prelude.h", {"device/backend/older_hip.h"}},
    {"sim/compiler/driver/", {"sim/support/", "sim/abi/", "llvm/", "clang/"}},
    {"sim/compiler/",
     {"sim/support/", "sim/abi/", "sim/model/ids.h", "sim/compiler/", "llvm/", "llvm-c/"}},
    {"checkers/tool/testing/", {"checkers/", "sim/"}},
    {"checkers/tool/worker/", {"checkers/", "sim/"}},
    {"checkers/tool/", kModel + Prefixes{"checkers/report/", "checkers/tool/", "sim/support/",
                                         "sim/schedule/", "sim/compiler/driver/"}},
    {"checkers/report/diagrams/", kCheckers},
    {"checkers/report/", kModel + Prefixes{"checkers/report/."}},
    {"checkers/", kCheckers},
    {"device/backend/", {"device/", "checkers/", "sim/"}},
    {"device/", {"device/"}},
    {"kernels/", {"kernels/", "device/"}},
    {"scenarios/", {"scenarios/", "kernels/", "device/"}},
};

const Prefixes kFolders{"sim/", "checkers/", "device/", "kernels/", "scenarios/"};

bool starts_with_one_of(const std::string& text, const Prefixes& prefixes) {
  return std::ranges::any_of(prefixes, [&](const auto& one) { return text.starts_with(one); });
}

// From the top of the project, or empty if the line includes nothing that a rule is about.
fs::path included_by(const fs::path& file, const std::string& line) {
  const size_t start = line.find_first_not_of("# \t");
  const size_t open = line.find_first_of("<\"");
  if (open == line.npos || line.find('#') > start || line.compare(start, 7, "include") != 0)
    return {};
  const std::string name = line.substr(open + 1, line.find_first_of(">\"", open + 1) - open - 1);
  for (const auto& [shown, real] :
       {std::pair<std::string, std::string>{"fenceline/scenario/", "scenarios/framework/"},
        {"fenceline/testing/", "checkers/testing/"},
        {"fenceline/", ""}}) {
    if (name.starts_with(shown)) return real + name.substr(shown.size());
  }
  if (starts_with_one_of(name, kFolders) || starts_with_one_of(name, {"tests/", "llvm", "clang/"}))
    return fs::path(name).lexically_normal();
  return line[open] == '"' ? (file.parent_path() / name).lexically_normal() : "";
}

// "folder/." in a rule stands for the files directly in that folder.
bool is_allowed(const fs::path& file, const std::string& line) {
  const fs::path included = included_by(file, line);
  if (included.empty() || included.parent_path() == file.parent_path()) return true;
  const auto rule = std::ranges::find_if(
      kRules, [&](const Rule& one) { return file.string().starts_with(one.files); });
  if (rule == kRules.end()) return false;
  return starts_with_one_of(included, rule->may_include) ||
         std::ranges::count(rule->may_include, (included.parent_path() / ".").string()) != 0;
}

// Calls `visit` with each line of C++ or HIP in the folder, and returns how many there are.
int for_each_line(const std::string& folder, const auto& visit) {
  const fs::path top = FENCELINE_SOURCE_DIR;
  int lines = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(top / folder)) {
    if (file.extension() != ".h" && file.extension() != ".cpp" && file.extension() != ".hip")
      continue;
    std::ifstream text(file);
    for (std::string line; std::getline(text, line); ++lines)
      visit(file.lexically_relative(top), line);
  }
  return lines;
}

TEST(Layout, EveryIncludeFollowsTheRules) {
  const auto check = [](const fs::path& file, const std::string& line) {
    EXPECT_TRUE(is_allowed(file, line)) << file << ": " << line;
  };
  for (const std::string& folder : kFolders) EXPECT_GT(for_each_line(folder, check), 0);
}

TEST(Layout, KernelsHaveNoConditionalCompilation) {
  for_each_line("kernels", [](const fs::path& file, const std::string& line) {
    EXPECT_FALSE(line.starts_with("#if")) << file << ": " << line;
  });
}

bool is_foreign_to_engine(const std::string& line) {
  static const std::regex kForeign(
      R"re(extern "C"|_EXPORT|fenceline_port|\b(_?exit|abort|raise|pthread_\w+)\([^)]|<fmt/|"[^"]*(\w \w|--\w)[^"]*")re");
  return std::regex_search(line.substr(0, line.find("//")), kForeign);
}

TEST(Layout, TheEngineLeavesTheProcessAndAllWordsToOthers) {
  for_each_line("sim/engine", [](const fs::path& file, const std::string& line) {
    EXPECT_FALSE(is_foreign_to_engine(line)) << file << ": " << line;
  });
  for (const char* line :
       {"extern \"C\" void hook();", "_exit(1);", "stop(\"too many threads\");", "\"--gpus\""})
    EXPECT_TRUE(is_foreign_to_engine(line)) << line;
}

TEST(Layout, BreachesAreSeen) {
  EXPECT_FALSE(is_allowed("sim/engine/gpu/a.h", R"(#include "sim/runtime/process.h")"));
  EXPECT_FALSE(is_allowed("sim/engine/a.h", R"(#include "sim/support/files.h")"));
  EXPECT_FALSE(is_allowed("sim/unlisted/a.h", R"(#include "sim/model/ids.h")"));
  EXPECT_FALSE(is_allowed("checkers/tool/cli/a.h", R"(#include "sim/engine/machine.h")"));
  EXPECT_FALSE(is_allowed("sim/model/a.h", R"(#include "sim/engine/machine.h")"));
  EXPECT_FALSE(is_allowed("sim/model/a.h", R"( # include "../engine/machine.h")"));
  EXPECT_FALSE(is_allowed("sim/engine/a.h", "#include <llvm/ADT/StringRef.h>"));
  EXPECT_FALSE(is_allowed("sim/runtime/hip/a.h", R"(#include "checkers/races/races.h")"));
  EXPECT_FALSE(is_allowed("checkers/a.h", R"(#include "sim/engine/machine.h")"));
  EXPECT_FALSE(is_allowed("checkers/a.h", R"(#include "checkers/tool/worker/run.h")"));
  EXPECT_FALSE(is_allowed("device/a.h", R"(#include "sim/model/ids.h")"));
  EXPECT_FALSE(is_allowed("kernels/a.h", "#include <fenceline/scenario/run.h>"));
  EXPECT_FALSE(is_allowed("scenarios/a.hip", R"(#include "tests/support/product.h")"));
}

}  // namespace
}  // namespace fenceline
