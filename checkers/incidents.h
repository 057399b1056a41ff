// Turns what the engine and the HIP runtime have judged for themselves into findings.
#pragma once

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

class IncidentChecker final : public Observer {
 public:
  explicit IncidentChecker(Findings& findings) : findings_(findings) {}

  void on_incident(const Incident& incident) override;

 private:
  Findings& findings_;
};

}  // namespace fenceline
