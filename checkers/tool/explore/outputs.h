// Compares what schedules print. The order of lines, timings and addresses may differ.
#pragma once

#include "checkers/report/finding.h"

namespace fenceline {

class Outputs {
 public:
  // Schedules must be added in order. Returns whether this is now the one that `finding` shows.
  bool add(uint64_t schedule, const std::string& text);
  std::optional<Finding> finding() const;

 private:
  // Each line as it is compared, and as it was printed.
  using SortedLines = std::vector<std::pair<std::string, std::string>>;

  static SortedLines lines_of(const std::string& text, bool without_numbers);
  // Returns whether they differ.
  bool compare(uint64_t schedule, const std::string& text, bool without_numbers);

  std::optional<std::string> first_;
  uint64_t first_schedule_ = 0;
  std::optional<Finding> finding_;
  bool differ_in_words_ = false;
};

}  // namespace fenceline
