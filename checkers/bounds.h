// Reports accesses outside their allocation, to freed memory, and to memory that is not theirs.
#pragma once

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

class BoundsChecker final : public Observer {
 public:
  explicit BoundsChecker(Findings& findings) : findings_(findings) {}

  void on_stray_access(const StrayAccess& access) override;

 private:
  void explain(const StrayAccess& access, Finding& finding) const;

  Findings& findings_;
};

}  // namespace fenceline
