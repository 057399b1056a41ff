// Reports a deadlock: who waits on which word for what, and why no writer can come.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "checkers/progress/explanation.h"
#include "checkers/progress/probe_results.h"
#include "checkers/progress/word_history.h"
#include "checkers/races/races.h"

namespace fenceline {

class DeadlockChecker final : public Observer {
 public:
  // Without a history, it only says who waits for what.
  DeadlockChecker(Findings& findings, const RaceChecker& races,
                  const std::optional<WordHistory>& history)
      : findings_(findings), races_(races), history_(history) {}

  void on_access(const Access& access) override {
    if (probe_ && access.writes) note_write(access);
  }
  void on_settled(const SettledBatch& batch) override {
    if (probe_) Observer::on_settled(batch);
  }
  void on_wave_access(const WaveAccess& access) override {
    if (probe_) Observer::on_wave_access(access);
  }
  void on_host_atomic(const Access& access) override { on_access(access); }
  void on_stall(const Stall& stall) override;
  void on_stall_ended() override { stall_.reset(); }
  void on_probe(ProbeStep step) override;
  void on_incident(const Incident& incident) override;
  void on_run_ended() override;

  const std::optional<Stall>& stall() const { return stall_; }

  // A probe has had to leave work untried, so nobody can say that it would not end the wait.
  bool is_probe_cut_short() const {
    return is_cut_short_ && !lost_signal_ && !probe_->is_complete();
  }

  // Called when the rest of a probe would add nothing.
  std::function<void()> on_explained = [] {};

 private:
  void note_write(const Access& access);
  Explanation explain(const StalledWaits& waits) const;
  std::vector<StalledWaits::Wait> first_to_blame(const StalledWaits& waits) const;
  void add_held_work(Finding& finding, const StalledWaits& waits) const;

  Findings& findings_;
  const RaceChecker& races_;
  const std::optional<WordHistory>& history_;
  std::optional<Stall> stall_;
  size_t findings_before_stall_ = 0;
  std::optional<StalledWaits> probed_waits_;
  std::optional<Explanation> lost_signal_;
  std::unique_ptr<ProbeResults> probe_;
  bool is_cut_short_ = false;
};

}  // namespace fenceline
