#include "checkers/all_checkers.h"

#include "checkers/causes/diagnosis.h"
#include "checkers/causes/early_uses.h"
#include "checkers/causes/python_words.h"
#include "checkers/causes/steps.h"
#include "checkers/hardware/verdicts.h"
#include "checkers/report/diagrams/diagrams.h"
#include "sim/abi/gpu_model.h"

namespace fenceline {

AllCheckers::AllCheckers(const SiteTable& sites, const ThreadRegistry& registry, Detail detail,
                         std::function<void(const FindingKey&)> on_new)
    : findings_(sites, registry) {
  if (detail != Detail::kBrief) trace_.emplace(sites, registry);
  findings_.on_new = [this, on_new = std::move(on_new)](const FindingKey& key) {
    if (trace_) ticks_[key] = trace_->tick();
    on_new(key);
  };
}

void AllCheckers::explain_deadlocks(std::function<void()> on_explained) {
  history_.emplace(findings_.sites, findings_.registry);
  deadlock_.on_explained = std::move(on_explained);
}

void AllCheckers::judge_races(std::string_view target, Judge judge, bool watches,
                              std::function<void(const Region&)> on_race) {
  judge_ = judge;
  if (target != kMi300x.target) {
    without_judge_ = HardwareVerdict::Reason::kOtherGpu;
  } else if (watches) {
    hardware_.emplace(findings_.sites, findings_.registry);
    hardware_->on_worse_instance = std::bind_front(&RaceChecker::show_instead, &races_);
  }
  races_.on_race = [this, on_race = std::move(on_race)](const Region& region, const Race& race) {
    if (hardware_) hardware_->note_race(race);
    on_race(region);
  };
}

void AllCheckers::settle_races(const ScreenOptions& options, SettledRaces::Calls calls) {
  settled_.emplace(findings_, races_, hardware_ ? &*hardware_ : nullptr, options, std::move(calls));
}

void AllCheckers::on_region_created(const Region& region) {
  each([&](auto& checker) { checker.on_region_created(region); });
  if (settled_) settled_->forget(region, nullptr);
}

void AllCheckers::on_region_destroyed(const Region& region, const Thread* by) {
  each([&](auto& checker) { checker.on_region_destroyed(region, by); });
  if (settled_) settled_->forget(region, by);
}

void AllCheckers::on_region_settled(const Region& region) {
  each([&](auto& checker) { checker.on_region_settled(region); });
  if (settled_) settled_->forget(region, nullptr);
}

void AllCheckers::on_settled(const SettledBatch& batch) {
  settled_->mark_all(batch);
  each_but_for_races([&]<class Checker>(Checker& checker) {
    // As in on_reads.
    if constexpr (std::is_same_v<decltype(&Checker::on_settled), decltype(&Observer::on_settled)>) {
      for (const SettledAccess& one : batch.accesses) checker.on_access(batch.access_of(one));
    } else {
      checker.on_settled(batch);
    }
  });
  if (trace_) trace_->on_settled(batch);
}

void AllCheckers::on_access(const Access& access) {
  if (!settled_) return each([&](auto& checker) { checker.on_access(access); });
  const std::optional<Access> part = settled_->part_to_check(access);
  if (part) races_.on_access(*part);
  each_but_for_races([&](auto& checker) { checker.on_access(access); });
  if (part) {
    if (trace_) trace_->on_access(access);
    if (hardware_) hardware_->on_access(*part);
    settled_->learn();
  } else if (trace_ && access.writes) {
    trace_->note_passed_write(access);
  }
}

void AllCheckers::on_reads(const Access& first, Repeats repeats) {
  if (settled_) return Observer::on_reads(first, repeats);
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

void AllCheckers::on_wave_access(const WaveAccess& access) {
  each([&]<class Checker>(Checker& checker) {
    // As in on_reads.
    if constexpr (std::is_same_v<decltype(&Checker::on_wave_access),
                                 decltype(&Observer::on_wave_access)>) {
      WaveAccess plain = access;
      plain.first.atomic = nullptr;
      for (uint32_t i = 0; i < plain.lanes; ++i) checker.on_access(plain.at(i));
    } else {
      checker.on_wave_access(access);
    }
  });
}

void AllCheckers::on_count(SiteId site) {
  each([&](auto& checker) { checker.on_count(site); });
}

void AllCheckers::on_unwritten_use(const UnwrittenUse& use) {
  each([&](auto& checker) { checker.on_unwritten_use(use); });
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

void AllCheckers::on_wait(const Group& group, const LanesAt& lanes) {
  each([&](auto& checker) { checker.on_wait(group, lanes); });
}

void AllCheckers::on_vote(const LanesAt& lanes, LaneMask votes) {
  each([&](auto& checker) { checker.on_vote(lanes, votes); });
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

void AllCheckers::on_activity_started(ActivityId activity, const VectorClock& start) {
  each([&](auto& checker) { checker.on_activity_started(activity, start); });
}

void AllCheckers::on_activity_follows(ActivityId activity, const VectorClock& known) {
  each([&](auto& checker) { checker.on_activity_follows(activity, known); });
}

void AllCheckers::on_activity_ended(ActivityId activity) {
  each([&](auto& checker) { checker.on_activity_ended(activity); });
}

void AllCheckers::on_stall(const Stall& stall) {
  each([&](auto& checker) { checker.on_stall(stall); });
}

void AllCheckers::on_stall_ended() {
  each([&](auto& checker) { checker.on_stall_ended(); });
}

void AllCheckers::on_probe(ProbeStep step) {
  each([&](auto& checker) { checker.on_probe(step); });
}

void AllCheckers::on_wait_passed(ThreadId thread, SiteId back_edge, uint64_t wanted) {
  each([&](auto& checker) { checker.on_wait_passed(thread, back_edge, wanted); });
}

void AllCheckers::on_current_gpu_drained(Thread host, SiteId call, DeviceId gpu) {
  each([&](auto& checker) { checker.on_current_gpu_drained(host, call, gpu); });
}

void AllCheckers::on_give_up(Thread thread, SiteId wait) {
  each([&](auto& checker) { checker.on_give_up(thread, wait); });
}

void AllCheckers::on_incident(const Incident& incident) {
  each([&](auto& checker) { checker.on_incident(incident); });
}

void AllCheckers::on_diagnostic(const Diagnostic& diagnostic) {
  each([&](auto& checker) { checker.on_diagnostic(diagnostic); });
}

void AllCheckers::on_run_ended() {
  if (settled_) settled_->add_to_findings();
  each([&](auto& checker) { checker.on_run_ended(); });
}

std::vector<Finding> AllCheckers::findings(Detail detail) const {
  Findings found = findings_;
  const Trace* trace = detail == Detail::kBrief ? nullptr : &*trace_;
  diagnose_races(found, races_, trace);
  diagnose_early_uses(found, transfers_, trace);
  add_hardware_verdicts(found, races_, hardware_ ? &*hardware_ : nullptr, without_judge_);
  std::vector<Finding> all = found.take();
  for (Finding& finding : all) {
    advise_in_python(findings_.sites, finding);
    finding.only_warns |=
        judge_ == Judge::kGfx942 && finding.on_hardware() == HardwareVerdict::Result::kHolds;
  }
  if (detail != Detail::kSteps) return all;
  for (Finding& finding : all)
    finding.steps =
        steps_leading_to(findings_, *trace_, groups_of(finding), ticks_.at(finding.key));
  return all;
}

Diagram AllCheckers::draw(const Finding& finding) const {
  if (finding.kind == Kind::kDeadlock) return draw_wait_graph(findings_, *deadlock_.stall());
  return trace_ ? draw_timeline(findings_, *trace_, {&finding, ticks_.at(finding.key)}) : Diagram{};
}

Diagram AllCheckers::draw_history(std::span<const Finding* const> marked) const {
  if (!trace_) return {};
  std::vector<FindingAt> found;
  for (const Finding* finding : marked) found.push_back({finding, ticks_.at(finding->key)});
  return fenceline::draw_history(findings_, *trace_, found);
}

}  // namespace fenceline
