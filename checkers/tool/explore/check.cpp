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
  const std::set<FindingKey> keys = keys_of(finding);
  const auto is_same = [&](const Finding& one) { return keys.contains(one.key); };
  const bool remains = std::ranges::any_of(trial.collection.distinct(), is_same);
  // Suppressions may name a signal or a wait.
  if (remains || !options.accepted.rules.empty()) trial.explain();
  if (interrupted()) return std::nullopt;
  Report report = trial.conclude();
  using enum RepairTrial::Result;
  const auto result = report.verdict() == Verdict::kClean ? kClean : kOtherFindings;
  Trial outcome{{remains ? kStillThere : result, report.schedules}, std::move(report)};
  for (const Finding& one : trial.collection.distinct()) {
    if (is_same(one) && !one.changes.empty())
      outcome.further_fixes.insert(outcome.further_fixes.end(), one.fixes.begin(), one.fixes.end());
  }
  return outcome;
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
    if (!cut_short) exploration.deliver_stale_values();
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
    if (finding.repair.empty() || finding.is_excused() || !ends || ++trials > kMaxTrials) continue;
    const auto trial = try_fix(runner, options, finding, finding.repair);
    if (!trial) continue;
    finding.trial = trial->outcome;
    for (const std::string& fix : trial->further_fixes) {
      const std::string note = "the rerun also asks for this: " + fix;
      if (std::ranges::count(finding.fixes, fix) + std::ranges::count(finding.notes, note) == 0)
        finding.notes.push_back(note);
    }
  }
  return result;
}

}  // namespace fenceline
