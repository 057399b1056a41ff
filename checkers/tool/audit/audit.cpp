#include "checkers/tool/audit/audit.h"

#include <fmt/core.h>

#include "checkers/tool/audit/sites.h"
#include "checkers/tool/worker/interrupt.h"

namespace fenceline::audit {
namespace {

using Result = WeakerTrial::Result;

constexpr SyncForm kRemoved{.scope = Scope::kThread};

Order order_that(bool acquire, bool release) {
  if (acquire) return release ? Order::kAcqRel : Order::kAcquire;
  return release ? Order::kRelease : Order::kRelaxed;
}

// A compare-and-swap that fails is a load, and no stronger than one that succeeds.
SyncForm with_order(SyncForm form, Order order) {
  form.order = order;
  form.failure_order = order_that(acquires(form.failure_order) && acquires(order), false);
  return form;
}

// Takes one step down at a time, and keeps each that `passes`.
void descend(const SyncSite& site, const std::function<bool(const SyncForm&)>& passes) {
  if (site.fixed || site.form.scope == Scope::kThread) return;
  const bool atomic = is_atomic(site.op);
  if (!atomic && (passes(kRemoved) || site.op != Op::kFence)) return;

  SyncForm form = site.form;
  const auto step_to = [&](const SyncForm& weaker) {
    const bool as_removed = !atomic && weaker.order == Order::kRelaxed;
    if (weaker == form || as_removed || !passes(weaker)) return false;
    form = weaker;
    return true;
  };
  if (form.order != Order::kSeqCst ||
      step_to(with_order(form, order_that(site.op != Op::kStore, site.op != Op::kLoad)))) {
    step_to(with_order(form, order_that(acquires(form.order), false)));
    step_to(with_order(form, order_that(false, releases(form.order))));
    step_to({form.order, Order::kRelaxed, form.scope});
  }
  while (form.scope > Scope::kWavefront &&
         step_to({form.order, form.failure_order, static_cast<Scope>(raw(form.scope) - 1)})) {
  }
}

bool covers(const SyncForm& strong, const SyncForm& weak) {
  const auto implies = [](Order a, Order b) {
    return a == b || b == Order::kRelaxed || (a >= Order::kAcqRel && a > b);
  };
  return weak.scope == Scope::kThread ||
         (strong.scope >= weak.scope && implies(strong.order, weak.order) &&
          implies(strong.failure_order, weak.failure_order));
}

// Changing a line changes it for all of its callers.
void compare_callers(std::vector<AuditedSite>& sites) {
  const auto line_of = [](const AuditedSite& one) {
    const Location location{.stack = one.site.stack};
    const Frame frame = location.frame() ? *location.frame() : Frame{};
    return std::tuple(frame.file, frame.line, frame.column, one.site.op, one.site.ordinal);
  };
  for (AuditedSite& one : sites) {
    if (!one.weakest()) continue;
    one.stronger_elsewhere = std::ranges::any_of(sites, [&](const AuditedSite& other) {
      return line_of(other) == line_of(one) &&
             !covers(one.weakest()->form,
                     other.weakest() ? other.weakest()->form : other.site.form);
    });
  }
}

class Auditor {
 public:
  Auditor(Runner& runner, CheckOptions options) : runner_(runner), options_(std::move(options)) {}

  CheckResult run(bool library) {
    const auto note = [this](const RunResult& result) {
      for (const SyncSite& site : result.executed) executed_.try_emplace(site.id, site);
      return true;
    };
    CheckResult result = check(runner_, options_, {.sites = SiteListing::kExecuted, .watch = note});
    Report& report = result.report;
    if (report.verdict() != Verdict::kClean) return result;

    if (!options_.exhaustive) options_.schedules = report.schedules;
    // What they hide is known by now, and they must not hide what a weaker form brings about.
    for (const Finding& finding : result.distinct) known_.insert(identity_of(finding));
    options_.accepted.rules.clear();
    options_.accepted.repairs = result.accepted;
    for (const Override& repair : result.accepted) executed_.erase(repair.site);
    report.audit = audit(targets_among(executed_, library));
    report.interrupted = interrupted();
    return result;
  }

 private:
  // Which lines a warning names depends on the schedule.
  static FindingKey identity_of(const Finding& finding) {
    return finding.severity() == Severity::kWarning ? FindingKey{finding.kind} : finding.key;
  }
  bool is_new(const Finding& finding) const {
    return !finding.is_excused() && !known_.contains(identity_of(finding));
  }

  Audit audit(const std::vector<Target>& targets) {
    Audit audit;
    std::vector<Override> all_changes;
    for (const Target& target : targets) {
      const std::string stage =
          fmt::format("site {} of {}", audit.sites.size() + 1, targets.size());
      AuditedSite audited{target.site};
      descend(target.site, [&](const SyncForm& form) {
        WeakerTrial& trial = audited.trials.emplace_back(try_out(stage, target.changes_for(form)));
        trial.form = form;
        return trial.result == Result::kNoFailure;
      });
      if (interrupted()) break;
      if (const WeakerTrial* weakest = audited.weakest())
        std::ranges::copy(target.changes_for(weakest->form), std::back_inserter(all_changes));
      audit.sites.push_back(std::move(audited));
    }
    compare_callers(audit.sites);
    if (!interrupted() && std::ranges::count_if(audit.sites, &AuditedSite::weakest) > 1)
      audit.together = try_out("all together", all_changes);
    return audit;
  }

  WeakerTrial try_out(const std::string& stage, std::vector<Override> changes) {
    const auto nothing_new = [this](const RunResult& result) {
      return std::ranges::none_of(result.findings,
                                  [this](const Finding& one) { return is_new(one); });
    };
    Exploration trial(runner_, options_,
                      {.stage = stage, .changes = std::move(changes), .watch = nothing_new});
    trial.run();
    std::erase_if(trial.collection.distinct(), [this](const Finding& one) { return !is_new(one); });
    trial.explain();
    Report report = trial.conclude();
    if (report.findings.empty()) {
      const bool whole = report.verdict() == Verdict::kClean && !interrupted();
      return {{}, whole ? Result::kNoFailure : Result::kInconclusive, report.schedules};
    }
    Finding& first = report.findings.front();
    const bool is_unknown = options_.machine.judge == Judge::kGfx942 &&
                            first.on_hardware() == HardwareVerdict::Result::kUnknown;
    const bool shown = first.severity() != Severity::kInconclusive && !is_unknown;
    return {
        {}, shown ? Result::kNeeded : Result::kInconclusive, report.schedules, std::move(first)};
  }

  Runner& runner_;
  CheckOptions options_;
  std::map<SiteId, SyncSite> executed_;
  std::set<FindingKey>
      known_;  // What the program has as written: warnings, and what is suppressed.
};

}  // namespace

CheckResult run_audit(Runner& runner, const CheckOptions& options, bool library) {
  return Auditor(runner, options).run(library);
}

}  // namespace fenceline::audit
