// Reports barriers that the threads of a workgroup do not reach together.
#pragma once

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

class BarrierChecker final : public Observer {
 public:
  explicit BarrierChecker(Findings& findings) : findings_(findings) {}

  void on_barrier(const Group& group, std::span<const LanesAt> arrivals) override;
  void on_barrier_bypassed(const LanesAt& waiting, const LanesAt& others) override;

 private:
  void report(const LanesAt& waiting, const LanesAt& others);

  Findings& findings_;
};

}  // namespace fenceline
