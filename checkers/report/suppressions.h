// Known findings that a user has chosen to accept.
#pragma once

#include "checkers/report/report.h"

namespace fenceline {

struct Suppression {
  bool names_a_place() const { return !file.empty() || !function.empty(); }
  bool fits(const Finding& finding) const;  // By its kind alone.
  // Whether one frame of its stack has the file, line and function together.
  bool fits(const Location& location) const;
  // Whether it has the kind, and fits a location. Of a race, only those count that are at fault.
  bool matches(const Finding& finding) const;

  std::optional<Kind> kind;
  std::string file;  // Whole components from the end of a path.
  std::optional<uint32_t> line;
  std::string function;
  std::string reason;
  std::string place;
};

// Throws InputError with the line and the cause. `name` is the file's, for messages.
std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& name);

}  // namespace fenceline
