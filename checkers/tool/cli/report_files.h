// Where a command's report goes.
#pragma once

#include <cstdio>
#include "checkers/tool/explore/illustrate.h"

namespace fenceline {

struct ReportFiles {
  // Empty for a format that is not wanted, and "-" for standard output.
  std::string json;
  std::string html;
  std::string sarif;
  std::string junit;
  std::string trace;
  bool to_stderr = false;                // Where the text goes.
  std::FILE* standard_output = nullptr;  // The real one, once a format has taken it.

  // Finds out before the work, not after it, that a report has nowhere to go or would replace an
  // input. After this the working folder may change.
  void prepare(const std::vector<std::string>& inputs);
  std::vector<std::string> paths() const;
  Illustrations illustrations() const { return {!html.empty(), !trace.empty()}; }

  // Prints the report, writes every file that can be written, and returns the exit status.
  int publish(const Report& report) const;
};

// Replaces each earlier report that a command line names by an inconclusive one, so that it cannot
// pass for this command's if that is refused or killed. Other files are left alone.
void void_earlier_reports(const std::vector<std::string>& arguments);

}  // namespace fenceline
