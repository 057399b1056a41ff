// How commands show their progress.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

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

}  // namespace fenceline
