// An audit, in words.
#include "checkers/report/lines.h"

namespace fenceline {
namespace {

using Result = AuditedSite::Result;

// With the lines of its first two locations.
std::string in_brief(const Finding& finding) {
  std::vector<std::string> places;
  for (const Location& location : finding.locations) {
    if (places.size() < 2 && location.frame() && location.role != roles::kAllocation)
      places.push_back(location.role + " " + place_of(location.frame()));
  }
  return places.empty() ? finding.message
                        : fmt::format("{} ({})", finding.message, fmt::join(places, ", "));
}

std::string outcome_of(const WeakerTrial& trial) {
  if (trial.result == WeakerTrial::Result::kNoFailure)
    return "no failure in " + counted(trial.schedules, "schedule");
  if (trial.result == WeakerTrial::Result::kNeeded) return in_brief(*trial.finding);
  return "inconclusive: " +
         (trial.finding ? in_brief(*trial.finding) : "the schedules did not finish");
}

void write_site(Lines& lines, const AuditedSite& audited) {
  const SyncSite& site = audited.site;
  const Location location{.stack = site.stack};
  lines.add("{}: {}: {}",
            std::array{"needed", "weaker", "inconclusive", "no weaker form"}[raw(audited.result())],
            place_of(location.frame()), describe(site, site.form));
  if (location.frame() && !location.frame()->text.empty())
    lines.add("  {}", location.frame()->text);
  const std::vector<std::string> callers = callers_of(location);
  if (site.ordinal != 0) lines.add("  number {} at this place, as in a macro", site.ordinal + 1);
  if (!callers.empty()) lines.add("  called from {}", fmt::join(callers, ", "));
  if (const WeakerTrial* weakest = audited.weakest())
    lines.add("  {} with this weaker form: {}", outcome_of(*weakest),
              describe(site, weakest->form));
  if (audited.stronger_elsewhere) lines.add("  but another caller of this line needs more");
  for (const WeakerTrial& trial : audited.trials) {
    if (trial.result != WeakerTrial::Result::kNoFailure)
      lines.add("  if {}: {}", describe(site, trial.form), outcome_of(trial));
  }
  lines.add("");
}

}  // namespace

std::string describe(const SyncSite& site, const SyncForm& form) {
  if (form.scope == Scope::kThread && form != site.form) return "removed";
  if (site.op == Op::kOrderTransfers) return "shmem " + site.call;
  if (site.op == Op::kBarrier) return site.fixed ? "barrier that computes a value" : "barrier";
  if (site.op == Op::kWaveBarrier) return "wave barrier";
  if (site.fixed) return fmt::format("volatile {}", name(site.op));
  const std::string failure =
      site.op == Op::kCas ? fmt::format(" ({} on failure)", name(form.failure_order)) : "";
  return fmt::format("{} {}{}, {} scope", name(form.order), name(site.op), failure,
                     name(form.scope));
}

void write(Lines& lines, const Audit& audit) {
  for (const AuditedSite& site : audit.sites) write_site(lines, site);
  std::string counts = fmt::format("{} needed, {} with no failure in a weaker form",
                                   audit.count(Result::kNeeded), audit.count(Result::kWeaker));
  for (const auto& [result, words] : {std::pair{Result::kInconclusive, "inconclusive"},
                                      {Result::kNoWeakerForm, "without a weaker form"}}) {
    if (const size_t count = audit.count(result)) counts += fmt::format(", {} {}", count, words);
  }
  lines.add("audit of {}: {}", counted(audit.sites.size(), "site"), counts);
  if (audit.together)
    lines.add("with all of the weaker forms at once: {}", outcome_of(*audit.together));
}

}  // namespace fenceline
