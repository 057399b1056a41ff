// Runs a program's schedules, explains what they find and tries the fixes.
#pragma once

#include "checkers/tool/explore/exploration.h"

namespace fenceline {

struct CheckResult {
  Report report;
  std::map<uint64_t, Schedule> schedules;  // The first, and those that the findings name.
  std::vector<Finding> distinct;           // Before merging and suppression.
  std::vector<Override> accepted;          // The repairs that suppressions stand for.
};

CheckResult check(Runner& runner, const CheckOptions& options,
                  const Exploration::Version& version = {});

}  // namespace fenceline
