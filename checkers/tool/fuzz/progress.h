// How far one process has come with its share of a campaign.
#pragma once

#include "checkers/report/report.h"
#include "checkers/tool/fuzz/campaign_share.h"

namespace fenceline::fuzz {

struct Budget {
  uint64_t cases = 0;  // For each scenario, over all shares. 0 means no limit, here and below.
  uint32_t seconds = 0;

  bool operator==(const Budget&) const = default;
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
  CampaignShare share;
  Budget budget;
  uint64_t seed = 0;
  uint32_t gpus = 0;

  uint64_t turns = 0;  // Cases that are done with. The scenarios take turns.
  uint64_t milliseconds = 0;
  bool finished = false;
  std::vector<ScenarioProgress> scenarios;
  std::vector<SuppressionUse> suppressions;
};

}  // namespace fenceline::fuzz
