// Reports barriers that the threads of a workgroup do not reach together.
#pragma once

#include <optional>
#include <set>
#include "checkers/findings.h"
#include "checkers/races/races.h"
#include "sim/model/observer.h"

namespace fenceline {

class BarrierChecker final : public Observer {
 public:
  BarrierChecker(Findings& findings, const RaceChecker& races)
      : findings_(findings), races_(races) {}

  void on_barrier(const Group& group, std::span<const LanesAt> arrivals) override;
  void on_barrier_bypassed(const LanesAt& waiting, const LanesAt& others) override;

 private:
  void report(const LanesAt& waiting, const LanesAt& others);

  Findings& findings_;
  const RaceChecker& races_;
  std::optional<std::set<FindingKey>> before_divergence_;  // The races before the first.
};

}  // namespace fenceline
