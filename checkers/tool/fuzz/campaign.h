// Runs generated cases of some scenarios, and shrinks the first failure of each.
#pragma once

#include "checkers/tool/explore/check.h"
#include "checkers/tool/explore/subject.h"
#include "checkers/tool/fuzz/progress.h"
#include "checkers/tool/fuzz/space.h"

namespace fenceline::fuzz {

// Where results go as they come.
struct Keeper {
  // Gives the result's one finding a replay file.
  std::function<void(const Subject&, const MachineOptions&, CheckResult&)> save_replay;
  std::function<void(const Progress&)> save_progress;
};

Progress fresh_progress(const Subject& program, const std::vector<Space>& spaces,
                        CampaignShare share, Budget budget, const CheckOptions& options);

// Goes on from where `progress` stands. Given a budget of cases, the outcome depends neither on the
// number of jobs nor on where it was resumed.
void run_campaign(const Subject& program, const std::vector<Space>& spaces,
                  const CheckOptions& options, const Keeper& keeper, Progress& progress);

}  // namespace fenceline::fuzz
