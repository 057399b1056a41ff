// Gathers the findings of many schedules, so that one bug is one finding.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "checkers/report/acceptance.h"

namespace fenceline {

class Collection {
 public:
  // Schedules must be added in order. The first to hit a finding is the one that is kept,
  // with the worst verdict, unless it was excused or only followed from another there.
  void add(std::vector<Finding> findings, uint64_t schedule);

  // One finding for each key.
  std::vector<Finding>& distinct() { return distinct_; }

  // Merges findings with the same fault, applies suppressions, folds each consequence into its
  // cause, and stores the rest in the report.
  void conclude(const Acceptance& accepted, Report& report) const;

 private:
  std::vector<Finding> distinct_;
};

// The report of a single schedule.
Report report_of_run(std::vector<Finding> findings, uint32_t gpus, const Acceptance& accepted = {});

// The keys of the findings that were merged into this one, and its own.
std::set<FindingKey> keys_of(const Finding& finding);

}  // namespace fenceline
