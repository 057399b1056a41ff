// Runs a program's schedules, explains what they find and tries the fixes.
#pragma once

#include "checkers/explore/pool.h"
#include "checkers/report/collection.h"

namespace fenceline {

struct CheckOptions {
  static constexpr uint64_t kDefaultSchedules = 64;
  static constexpr uint64_t kDefaultExhaustiveSchedules = 20'000;

  MachineOptions machine;
  uint64_t schedules = 0;  // 0 for the default, which is lower for a long-running program.
  uint64_t seed = 0;
  uint32_t jobs = 1;
  std::string strategy;  // Empty for the mix.
  bool exhaustive = false;
  std::optional<Schedule> only;  // Runs this one, silently. A fix is still tried on the usual ones.
  std::vector<Suppression> suppressions;
  // Told what is going on, and how many schedules of how many are done. 0 means an open number.
  std::function<void(std::string_view, uint64_t, uint64_t)> progress;
};

struct CheckResult {
  Report report;
  std::map<uint64_t, Schedule> schedules;  // Those that the findings name.
};

CheckResult check(const Subject& subject, const CheckOptions& options);

// Turns a crash's return addresses into its location.
void locate_crash(const Subject& subject, Finding& finding);

}  // namespace fenceline
