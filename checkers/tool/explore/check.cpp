#include "checkers/tool/explore/check.h"

#include "checkers/tool/worker/interrupt.h"

namespace fenceline {
namespace {

constexpr size_t kMaxTrials = 8;

std::optional<RepairTrial> try_repair(Runner& runner, const CheckOptions& options,
                                      const Finding& finding) {
  Exploration trial(runner, options, {"trying a fix", finding.repair});
  trial.run();
  if (!options.accepted.rules.empty()) trial.explain();  // They may name a signal or a wait.
  if (interrupted()) return std::nullopt;

  const Report report = trial.conclude();
  const std::set<FindingKey> keys = keys_of(finding);
  if (std::ranges::any_of(trial.collection.distinct(),
                          [&](const Finding& one) { return keys.contains(one.key); })) {
    return RepairTrial{RepairTrial::Result::kStillThere, report.schedules};
  }
  const bool clean = report.verdict() == Verdict::kClean;
  return RepairTrial{clean ? RepairTrial::Result::kClean : RepairTrial::Result::kOtherFindings,
                     report.schedules};
}

}  // namespace

// It starts again whenever suppressions bring new repairs, which can only get stronger.
CheckResult check(Runner& runner, const CheckOptions& given, const Exploration::Version& version) {
  CheckOptions options = given;
  CheckResult result;
  bool ends = true;
  for (size_t round = 0; round == 0 || (ends && options.accepted.take_repairs(result.distinct));
       ++round) {
    Exploration exploration(runner, options, version);
    exploration.run();
    // What has been found is explained even after an interrupt; a second one skips that.
    const bool cut_short = acknowledge_interrupt() || is_out_of_time();
    {
      const Overtime overtime;
      exploration.explain();
    }
    Report report = exploration.conclude();
    // The round before has found more than one that is cut short may have.
    if (round == 0 || !cut_short ||
        report.count(Severity::kError) > result.report.count(Severity::kError)) {
      result = {std::move(report), std::move(exploration.kept),
                std::move(exploration.collection.distinct()), options.accepted.repairs};
    }
    result.report.interrupted = cut_short;
    ends = !cut_short && !exploration.was_stopped();
  }
  size_t trials = 0;
  for (Finding& finding : result.report.findings) {
    if (!finding.repair.empty() && ends && ++trials <= kMaxTrials)
      finding.trial = try_repair(runner, options, finding);
  }
  return result;
}

}  // namespace fenceline
