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

struct Trial {
  RepairTrial outcome;
  Report report;
  std::vector<std::string> further_fixes;  // If the finding is still there.
};

// Checks a program that is meant to be rid of the finding. Empty after an interrupt.
std::optional<Trial> try_fix(Runner& runner, const CheckOptions& options, const Finding& finding,
                             std::vector<Override> changes);

CheckResult check(Runner& runner, const CheckOptions& options,
                  const Exploration::Version& version = {});

}  // namespace fenceline
