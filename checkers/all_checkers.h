// Every checker, behind one observer.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/coverage.h"
#include "checkers/hardware/judge.h"
#include "checkers/incidents.h"
#include "checkers/memory/bounds.h"
#include "checkers/memory/captures.h"
#include "checkers/memory/coarse_signals.h"
#include "checkers/memory/uninitialized.h"
#include "checkers/progress/barriers.h"
#include "checkers/progress/deadlock.h"
#include "checkers/races/races.h"
#include "checkers/settled/settled_races.h"
#include "checkers/transfers/transfers.h"

namespace fenceline {

class AllCheckers final : public Observer {
 public:
  // `on_new` is told the key of each finding at the moment that it is made.
  AllCheckers(const SiteTable& sites, const ThreadRegistry& registry, Detail detail,
              std::function<void(const FindingKey&)> on_new);

  void on_region_created(const Region& region) override;
  void on_region_destroyed(const Region& region, const Thread* by) override;
  void on_region_settled(const Region& region) override;
  void on_access(const Access& access) override;
  void on_reads(const Access& first, Repeats repeats) override;
  void on_wave_access(const WaveAccess& access) override;
  void on_settled(const SettledBatch& batch) override;
  void on_count(SiteId site) override;
  void on_unwritten_use(const UnwrittenUse& use) override;
  void on_host_atomic(const Access& access) override;
  void on_stray_access(const StrayAccess& access) override;
  void on_transfer(const TransferIssue& issue) override;
  void on_quiet(Thread thread) override;
  void on_wait(const Group& group, const LanesAt& lanes) override;
  void on_vote(const LanesAt& lanes, LaneMask votes) override;
  void on_fence(const Group& group, const LanesAt& lanes) override;
  void on_barrier(const Group& group, std::span<const LanesAt> arrivals) override;
  void on_barrier_bypassed(const LanesAt& waiting, const LanesAt& others) override;
  void on_activity_started(ActivityId activity, const VectorClock& start) override;
  void on_activity_follows(ActivityId activity, const VectorClock& known) override;
  void on_activity_ended(ActivityId activity) override;
  void on_stall(const Stall& stall) override;
  void on_stall_ended() override;
  void on_probe(ProbeStep step) override;
  void on_current_gpu_drained(Thread host, SiteId call, DeviceId gpu) override;
  void on_wait_passed(ThreadId thread, SiteId back_edge, uint64_t wanted) override;
  void on_give_up(Thread thread, SiteId wait) override;
  void on_incident(const Incident& incident) override;
  void on_diagnostic(const Diagnostic& diagnostic) override;
  void on_run_ended() override;

  // Once the run has ended, and in no more detail than has been kept.
  std::vector<Finding> findings(Detail detail) const;
  // These two draw findings that it has returned. All but a deadlock's wait-for graph
  // need a trace, and are empty if the detail kept none.
  Diagram draw(const Finding& finding) const;
  Diagram draw_history(std::span<const Finding* const> marked) const;
  // Keeps what it takes to explain a deadlock, and calls back when a probe has shown enough.
  void explain_deadlocks(std::function<void()> on_explained);
  // Before the run. Only gfx942 has a judge, and only one that `watches` can give verdicts.
  // `on_race` is told of the memory of each race.
  void judge_races(std::string_view target, Judge judge, bool watches,
                   std::function<void(const Region&)> on_race);
  // After that. Only a run that can be repeated may have `settles_races` in its options.
  void settle_races(const ScreenOptions& options, SettledRaces::Calls calls);
  std::vector<Pin> pins_needed() const {
    return settled_ ? settled_->pins_needed() : std::vector<Pin>{};
  }

  bool is_probe_cut_short() const { return deadlock_.is_probe_cut_short(); }
  const Coverage& coverage() const { return coverage_; }

 private:
  // The checkers' types are final, so these calls are direct and the empty ones vanish.
  template <class Call>
  void each(const Call& call) {
    call(races_);
    each_but_for_races(call);
    if (trace_) call(*trace_);
    if (hardware_) call(*hardware_);
  }
  template <class Call>
  void each_but_for_races(const Call& call) {
    call(transfers_);
    call(uninitialized_);
    call(bounds_);
    call(barriers_);
    call(coarse_signals_);
    call(captures_);
    call(incidents_);
    if (history_) call(*history_);
    call(deadlock_);
    call(coverage_);
  }

  Findings findings_;
  RaceChecker races_{findings_};
  TransferChecker transfers_{findings_};
  UninitializedChecker uninitialized_{findings_};
  BoundsChecker bounds_{findings_};
  BarrierChecker barriers_{findings_, races_};
  CoarseSignalChecker coarse_signals_{findings_};
  CaptureChecker captures_{findings_};
  IncidentChecker incidents_{findings_};
  std::optional<WordHistory> history_;
  DeadlockChecker deadlock_{findings_, races_, history_};
  Coverage coverage_{findings_};
  std::optional<Trace> trace_;
  std::optional<HardwareJudge> hardware_;
  std::optional<SettledRaces> settled_;
  HardwareVerdict::Reason without_judge_ = HardwareVerdict::Reason::kNotJudged;
  Judge judge_ = Judge::kFormal;
  std::map<FindingKey, size_t> ticks_;  // When each finding was made, by its key.
};

}  // namespace fenceline
