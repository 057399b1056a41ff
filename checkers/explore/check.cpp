#include "checkers/explore/check.h"

#include "checkers/explore/interrupt.h"

namespace fenceline {
namespace {

constexpr size_t kMaxTrials = 8;

std::optional<RepairTrial> try_repair(Runner& runner, const CheckOptions& options,
                                      const Finding& finding) {
  Exploration trial(runner, options, {"trying a fix", finding.repair});
  trial.run();
  if (!options.suppressions.empty()) trial.explain();  // They may name a signal or a wait.
  if (interrupted()) return std::nullopt;

  const Report report = trial.conclude();
  const std::set<std::string> keys = keys_of(finding);
  if (std::ranges::any_of(trial.collection.distinct(),
                          [&](const Finding& one) { return keys.contains(one.key); })) {
    return RepairTrial{RepairTrial::Result::kStillThere, report.schedules};
  }
  const bool clean = report.verdict() == Verdict::kClean;
  return RepairTrial{clean ? RepairTrial::Result::kClean : RepairTrial::Result::kOtherFindings,
                     report.schedules};
}

}  // namespace

CheckResult check(Runner& runner, const CheckOptions& options, Exploration::Version version) {
  Exploration exploration(runner, options, std::move(version));
  exploration.run();
  // What has been found is explained even after an interrupt; a second one skips that.
  const bool cut_short = acknowledge_interrupt() || is_out_of_time();
  {
    const Overtime overtime;
    exploration.explain();
  }
  Report report = exploration.conclude();
  report.interrupted = cut_short;

  size_t trials = 0;
  for (Finding& finding : report.findings) {
    if (finding.repair.empty() || report.interrupted || ++trials > kMaxTrials) continue;
    finding.trial = try_repair(runner, options, finding);
  }
  return {std::move(report), std::move(exploration.kept)};
}

}  // namespace fenceline
