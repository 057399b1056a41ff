// How far one process has come with its share of a campaign, and what the shares say together.
#pragma once

#include "checkers/report/report.h"

namespace fenceline::fuzz {

struct Budget {
  uint64_t cases = 0;  // For each scenario, over all shares. 0 means no limit, here and below.
  uint32_t seconds = 0;

  bool operator==(const Budget&) const = default;
};

// Of each scenario's cases, those whose number leaves `index` when divided by `count`.
struct Share {
  static constexpr uint32_t kMaxCount = 1 << 16;

  uint32_t index = 0;
  uint32_t count = 1;
};

struct ScenarioProgress {
  FuzzTally tally;
  bool ran_to_end = false;         // Some case did.
  std::optional<Finding> failure;  // The first.
  std::vector<int> failing_values;
};

struct Progress {
  // What decides the cases and their findings, by name. All shares and all resumptions agree on it.
  std::map<std::string, std::string> terms;
  Share share;
  Budget budget;
  uint64_t seed = 0;
  uint32_t gpus = 0;

  uint64_t turns = 0;  // Cases that are done with. The scenarios take turns.
  uint64_t milliseconds = 0;
  bool finished = false;
  std::vector<ScenarioProgress> scenarios;
  std::vector<SuppressionUse> suppressions;
};

// Keeps the higher count of each suppression.
void add_uses(std::vector<SuppressionUse>& all, const std::vector<SuppressionUse>& more);

// Takes shares of one campaign, in any order. A scenario's finding is the one from its earliest
// failing case, which is the one that a single process stops at.
Report merge(std::vector<Progress> shares);

}  // namespace fenceline::fuzz
