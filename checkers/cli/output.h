// How commands show their progress and give their reports.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "checkers/explore/files.h"
#include "checkers/report/input_error.h"
#include "checkers/report/report.h"

namespace fenceline {

// One line on a terminal that is rewritten as work goes on. Nothing elsewhere.
class ProgressLine {
 public:
  void show(std::string_view stage, uint64_t done, uint64_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (!on_terminal_ || now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    shown_ = true;
    fmt::print(stderr, "\r\033[K{}: schedule {}{}", stage, done,
               total == 0 ? "" : fmt::format(" of {}", total));
  }

  void clear() const {
    if (shown_) fmt::print(stderr, "\r\033[K");
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

// Finds out before the work, not after it, that the report has nowhere to go.
inline void check_destination(const std::string& json, const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  if (json.empty()) return;
  const fs::path folder = fs::absolute(json).parent_path();
  if (!fs::is_directory(folder))
    throw InputError(fmt::format("--json: there is no folder {}", folder.string()));
  if (fs::is_directory(json)) throw InputError(fmt::format("--json: {} is a folder", json));
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(json, input, absent))
      throw InputError("--json would overwrite the input " + input);
  }
}

inline int publish(const Report& report, const std::string& json) {
  fmt::print("{}", render_text(report));
  std::fflush(stdout);
  if (!json.empty()) write_output(json, render_json(report));
  return exit_status(report.verdict());
}

}  // namespace fenceline
