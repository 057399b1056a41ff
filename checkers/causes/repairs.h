// The stronger orders and scopes that a finding proposes.
#pragma once

#include "checkers/findings.h"

namespace fenceline {

class Repairs {
 public:
  Repairs(const Findings& findings, Finding& finding)
      : findings_(findings), sites_(findings.sites), finding_(finding) {}

  // Changes every inlined copy of the source operation, as editing it would.
  std::vector<Override> add(SiteId id, Order order, Scope scope);
  // Gives the finding one fix in words for each operation.
  void describe();

 private:
  std::string describe_change(SiteId id, const Override& change) const;

  const Findings& findings_;
  const SiteTable& sites_;
  Finding& finding_;
  std::vector<SiteId> repaired_;
};

}  // namespace fenceline
