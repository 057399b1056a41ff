// Runs a program's schedules, explains what they find and tries the fixes.
#pragma once

#include "checkers/explore/exploration.h"

namespace fenceline {

struct CheckResult {
  Report report;
  std::map<uint64_t, Schedule> schedules;  // The first, and those that the findings name.
};

CheckResult check(Runner& runner, const CheckOptions& options, Exploration::Version version = {});

}  // namespace fenceline
