// Reports a deadlock: who waits on which word for what, and why no writer can come.
#pragma once

#include "checkers/findings.h"
#include "checkers/races/races.h"
#include "sim/model/observer.h"

namespace fenceline {

class DeadlockChecker final : public Observer {
 public:
  DeadlockChecker(Findings& findings, const RaceChecker& races)
      : findings_(findings), races_(races) {}

  void on_stall(const Stall& stall) override;
  void on_stall_ended() override { stall_.reset(); }
  void on_run_ended() override;

  const std::optional<Stall>& stall() const { return stall_; }

 private:
  Findings& findings_;
  const RaceChecker& races_;
  std::optional<Stall> stall_;
  size_t findings_before_stall_ = 0;
};

}  // namespace fenceline
