// Where a command's report goes.
#pragma once

#include "checkers/explore/illustrate.h"

namespace fenceline {

struct ReportFiles {
  // Empty for a format that is not wanted.
  std::string json;
  std::string html;
  std::string sarif;
  std::string junit;
  std::string trace;

  // Finds out before the work, not after it, that a report has nowhere to go or would replace an
  // input. After this the working folder may change.
  void prepare(const std::vector<std::string>& inputs);
  // For a command that may end without a verdict, so that an old report cannot pass for its own.
  void remove_old() const;
  std::vector<std::string> paths() const;
  Illustrations illustrations() const { return {!html.empty(), !trace.empty()}; }

  // Prints the report, writes every file that can be written, and returns the exit status.
  int publish(const Report& report) const;
};

}  // namespace fenceline
