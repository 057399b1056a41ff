#include "checkers/all_checkers.h"

#include "checkers/causes/diagnosis.h"
#include "checkers/causes/early_uses.h"
#include "checkers/causes/steps.h"

namespace fenceline {

AllCheckers::AllCheckers(const SiteTable& sites, const Roster& roster, Detail detail,
                         std::function<void(const std::string&)> on_new)
    : findings_(sites, roster), detail_(detail) {
  if (detail != Detail::kBrief) trace_.emplace(sites, roster);
  findings_.on_new = [this, on_new = std::move(on_new)](const std::string& key) {
    if (trace_) steps_before_[key] = trace_->steps.size();
    on_new(key);
  };
}

void AllCheckers::on_region_created(const Region& region) {
  each([&](auto& checker) { checker.on_region_created(region); });
}

void AllCheckers::on_region_destroyed(const Region& region, const Thread* by) {
  each([&](auto& checker) { checker.on_region_destroyed(region, by); });
}

void AllCheckers::on_region_settled(const Region& region) {
  each([&](auto& checker) { checker.on_region_settled(region); });
}

void AllCheckers::on_region_escaped(const Region& region, uint64_t offset) {
  each([&](auto& checker) { checker.on_region_escaped(region, offset); });
}

void AllCheckers::on_access(const Access& access) {
  each([&](auto& checker) { checker.on_access(access); });
}

void AllCheckers::on_reads(const Access& first, Repeats repeats) {
  each([&]<class Checker>(Checker& checker) {
    // The same as the inherited loop, but it vanishes for a checker that ignores plain accesses.
    if constexpr (std::is_same_v<decltype(&Checker::on_reads), decltype(&Observer::on_reads)>) {
      Access plain = first;
      plain.atomic = nullptr;
      repeats.for_each(plain, [&](const Access& access) { checker.on_access(access); });
    } else {
      checker.on_reads(first, repeats);
    }
  });
}

void AllCheckers::on_use(const Access& access) {
  each([&](auto& checker) { checker.on_use(access); });
}

void AllCheckers::on_host_atomic(const Access& access) {
  each([&](auto& checker) { checker.on_host_atomic(access); });
}

void AllCheckers::on_stray_access(const StrayAccess& access) {
  each([&](auto& checker) { checker.on_stray_access(access); });
}

void AllCheckers::on_transfer(const TransferIssue& issue) {
  each([&](auto& checker) { checker.on_transfer(issue); });
}

void AllCheckers::on_quiet(Thread thread) {
  each([&](auto& checker) { checker.on_quiet(thread); });
}

void AllCheckers::on_fence(const Group& group, const LanesAt& lanes) {
  each([&](auto& checker) { checker.on_fence(group, lanes); });
}

void AllCheckers::on_barrier(const Group& group, std::span<const LanesAt> arrivals) {
  each([&](auto& checker) { checker.on_barrier(group, arrivals); });
}

void AllCheckers::on_barrier_bypassed(const LanesAt& waiting, const LanesAt& others) {
  each([&](auto& checker) { checker.on_barrier_bypassed(waiting, others); });
}

void AllCheckers::on_activity_started(ActivityId activity, const Clock& start) {
  each([&](auto& checker) { checker.on_activity_started(activity, start); });
}

void AllCheckers::on_stall(const Stall& stall) {
  each([&](auto& checker) { checker.on_stall(stall); });
}

void AllCheckers::on_stall_ended() {
  each([&](auto& checker) { checker.on_stall_ended(); });
}

void AllCheckers::on_incident(const Incident& incident) {
  each([&](auto& checker) { checker.on_incident(incident); });
}

void AllCheckers::on_run_ended() {
  each([&](auto& checker) { checker.on_run_ended(); });
}

std::vector<Finding> AllCheckers::take_findings() {
  diagnose_races(findings_, races_, trace_ ? &*trace_ : nullptr);
  diagnose_early_uses(findings_, transfers_, trace_ ? &*trace_ : nullptr);
  std::vector<Finding> all = findings_.take();
  if (detail_ != Detail::kSteps || !trace_) return all;
  for (Finding& finding : all) {
    std::set<GroupId> groups;
    for (const Location& location : finding.locations) {
      if (location.actor) groups.insert(location.actor->group);
    }
    finding.steps = steps_leading_to(findings_, *trace_, groups, steps_before_[finding.key]);
  }
  return all;
}

}  // namespace fenceline
