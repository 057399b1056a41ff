// Reports the uses of values that nothing has written.
#pragma once

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

class UninitializedChecker final : public Observer {
 public:
  explicit UninitializedChecker(Findings& findings) : findings_(findings) {}

  void on_unwritten_use(const UnwrittenUse& use) override;

 private:
  void explain(const UnwrittenUse& use, Finding& finding) const;

  Findings& findings_;
};

}  // namespace fenceline
