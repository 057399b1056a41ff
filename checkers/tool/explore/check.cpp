#include "checkers/tool/explore/check.h"

#include "checkers/tool/worker/interrupt.h"

namespace fenceline {
namespace {

constexpr size_t kMaxTrials = 8;

}  // namespace

std::optional<Trial> try_fix(Runner& runner, const CheckOptions& options, const Finding& finding,
                             std::vector<Override> changes) {
  Exploration trial(runner, options,
                    {.stage = "trying a fix", .changes = std::move(changes), .is_edited = true});
  trial.run();
  if (!options.accepted.rules.empty()) trial.explain();  // They may name a signal or a wait.
  if (interrupted()) return std::nullopt;
  Report report = trial.conclude();
  const std::set<FindingKey> keys = keys_of(finding);
  using enum RepairTrial::Result;
  RepairTrial outcome{report.verdict() == Verdict::kClean ? kClean : kOtherFindings,
                      report.schedules};
  if (std::ranges::any_of(trial.collection.distinct(),
                          [&](const Finding& one) { return keys.contains(one.key); }))
    outcome.result = kStillThere;
  return Trial{outcome, std::move(report)};
}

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
    if (finding.repair.empty() || !ends || ++trials > kMaxTrials) continue;
    if (const auto trial = try_fix(runner, options, finding, finding.repair))
      finding.trial = trial->outcome;
  }
  return result;
}

}  // namespace fenceline
