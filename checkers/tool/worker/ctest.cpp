#include "checkers/tool/worker/ctest.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "checkers/report/report.h"
#include "checkers/tool/worker/c_strings.h"
#include "sim/runtime/endings.h"

namespace fenceline {
namespace {

std::vector<std::string> own_arguments() {
  std::ifstream line("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  words.erase(words.begin());
  return words;
}

}  // namespace

// ctest sets the first, or the second if it is told that it is not interactive. GoogleTest's
// listing of its tests is no test.
bool is_under_ctest() {
  return (std::getenv("CTEST_INTERACTIVE_DEBUG_MODE") ||
          std::getenv("DASHBOARD_TEST_FROM_CTEST")) &&
         std::ranges::count(own_arguments(), "--gtest_list_tests") == 0;
}

void become_check() {
  Dl_info runtime{};
  dladdr(reinterpret_cast<void*>(&become_check), &runtime);
  std::vector<std::string> words{
      std::filesystem::canonical(runtime.dli_fname).parent_path().parent_path() / "bin/fenceline",
      "check", std::filesystem::read_symlink("/proc/self/exe"), "--report-to-stderr"};
  const char* flags = std::getenv("FENCELINE_FLAGS");
  std::istringstream more(flags ? flags : "");
  for (std::string flag; more >> std::quoted(flag);) words.push_back(flag);
  words.emplace_back("--");
  std::ranges::move(own_arguments(), std::back_inserter(words));

  const std::vector<char*> argv = c_strings(words);
  execv(argv.front(), argv.data());
  std::fprintf(stderr, "fenceline: cannot run %s: %s\n", argv.front(), std::strerror(errno));
  exit_process_now(kExitUsage);
}

}  // namespace fenceline
