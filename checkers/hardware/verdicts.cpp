#include "checkers/hardware/verdicts.h"

namespace fenceline {
namespace {

void add_verdict(Finding& finding, const HardwareVerdict& verdict) {
  if (!finding.hardware) finding.hardware = verdict;
  finding.hardware->join(verdict);
}

void add_outcomes(Findings& findings, Kind kind, const HardwareJudge::Outcomes& outcomes) {
  for (const auto& [sites, outcome] : outcomes) {
    Finding* finding = findings.find(kind, sites.first, sites.second);
    // The race detector may have let a later access stand for this plain one.
    if (!finding && !is_atomic(findings.sites[sites.first].op))
      finding = findings.find(kind, outcome.reported.first, outcome.reported.second);
    if (!finding) continue;
    const Site& read = findings.sites[sites.second];
    const bool can_be_shown = read.position != 0 && read.op == Op::kAccess && !read.ends_poll;
    add_verdict(*finding,
                {outcome.ruling.reason, outcome.ruling.assumptions, findings.line_of(sites.first),
                 findings.line_of(sites.second), outcome.first_writes, outcome.second_writes,
                 can_be_shown ? outcome.stale : std::nullopt});
  }
}

}  // namespace

void add_hardware_verdicts(Findings& findings, const RaceChecker& races, const HardwareJudge* judge,
                           HardwareVerdict::Reason otherwise) {
  using enum HardwareVerdict::Reason;
  if (judge) {
    add_outcomes(findings, Kind::kRace, judge->races());
    add_outcomes(findings, Kind::kUseAfterFree, judge->frees());
  }
  for (const auto& [key, reported] : races.races()) {
    Finding* finding = findings.find(key);
    const auto& [earlier, later, offset, size] = reported.race;
    if (!judge || !finding || !(reported.loses_update || reported.is_read_early)) continue;
    add_verdict(*finding, {reported.loses_update ? kUnordered : kCompiler, 0,
                           findings.line_of(earlier.where.site), findings.line_of(later.where.site),
                           earlier.writes, later.writes});
  }
  for (Finding& finding : findings.all()) {
    const bool is_between_accesses = races.races().contains(finding.key);
    if (judge && judge->has_given_up() && (finding.hardware || is_between_accesses))
      add_verdict(finding, {kTooLong});
    if (finding.kind == Kind::kRace && !finding.hardware)
      finding.hardware = {is_between_accesses ? otherwise : kContract};
  }
}

}  // namespace fenceline
