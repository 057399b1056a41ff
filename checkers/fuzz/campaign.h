// Runs generated cases of some scenarios, and shrinks the first failure of each.
#pragma once

#include "checkers/explore/check.h"
#include "checkers/fuzz/space.h"

namespace fenceline::fuzz {

struct Budget {
  uint64_t cases = 0;  // For each scenario. 0 means no limit, here and below.
  uint32_t seconds = 0;
};

// A shrunk failure: the program with its arguments, its machine, and its one finding.
struct Failure {
  Subject subject;
  MachineOptions machine;
  CheckResult result;
};

struct Outcome {
  Report report;  // Without the failures' findings, which have no replay files yet.
  std::vector<Failure> failures;
};

// Given a budget of cases, the outcome does not depend on the number of jobs.
Outcome run_campaign(const Subject& program, const std::vector<Space>& spaces, Budget budget,
                     const CheckOptions& options);

}  // namespace fenceline::fuzz
