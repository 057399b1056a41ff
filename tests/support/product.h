// Runs the built `fenceline` as a user would.
#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "sim/support/scratch.h"

namespace fenceline::test {

using Words = std::vector<std::string>;

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
  nlohmann::json report;  // Null if none was written.
};

// A folder in which commands run.
class Workspace {
 public:
  std::filesystem::path write(const std::string& name, const std::string& contents) const;
  std::string read(const std::string& name) const;
  const std::filesystem::path& path() const { return folder_.path(); }

  // Starts a command in a process group of its own, and returns its id.
  int start(const Words& command) const;
  Outcome finish(int process) const;
  Outcome run(const Words& command) const { return finish(start(command)); }
  // The test fails unless the status is 0.
  Outcome succeed(const Words& command) const;

  Outcome fenceline(Words arguments) const;
  // `fenceline check`, with a JSON report.
  Outcome check(Words arguments) const;
  // Builds a source file with `fenceline cc`, and returns the program's name.
  std::string build(const std::filesystem::path& source, const Words& flags = {}) const;

  // Applies the diff of a finding to the files here.
  void apply_diff(const nlohmann::json& finding) const;

  // All tests share this compilation cache, from one run to the next too.
  std::filesystem::path cache = FENCELINE_BUILD_DIR "/tests/cache";

 private:
  ScratchFolder folder_;
};

// How a test that skips begins its reason. ctest looks for it.
constexpr const char* kSkipped = "Skipped because ";

inline bool is_whole_sweep() {
  const char* sweep = std::getenv("FENCELINE_SWEEP");
  return sweep && std::string(sweep) == "whole";
}

// Which quarter of a long list of tests to run. It follows from the commit, so that a few commits
// cover all.
size_t sampled_quarter();

std::string read_text(const std::filesystem::path& path);
Words split_words(const std::string& text);

std::filesystem::path source_path(const std::string& relative);
// Material that is not part of the project, and may be absent.
std::filesystem::path shared_path(const std::string& relative);

inline bool is_cured_by_an_order_or_scope(const std::string& cause) {
  return cause == "missing-release" || cause == "missing-acquire" || cause == "scope-too-narrow";
}

// Whether the finding has that line of that file in one of its stacks.
bool names_line(const nlohmann::json& finding, const std::filesystem::path& file, int line);

}  // namespace fenceline::test
