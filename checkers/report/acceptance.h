// What a check's suppressions accept. To accept a race is to accept only what its repair would
// remove.
#pragma once

#include <set>

#include "checkers/report/suppressions.h"

namespace fenceline {

// Where the repair is an order or a scope, the check goes on as if it were made. The suppression
// is then spent on that pair of lines, and hides nothing that is left there.
class Acceptance {
 public:
  // Takes the repairs of the races that it accepts, and returns whether any of them is new.
  bool take_repairs(const std::vector<Finding>& distinct);
  // The index of the suppression that hides the finding, if one does.
  std::optional<size_t> hider_of(const Finding& finding) const;
  // The races whose repairs it has taken.
  std::vector<Finding> repaired_by(size_t rule) const;

  std::vector<Suppression> rules;
  std::vector<Override> repairs;

 private:
  // Returns whether it has changes that are not in `before`.
  bool spend(size_t rule, const Finding& race, const std::vector<Override>& changes,
             const std::vector<Override>& before);
  bool is_spent(size_t rule, const Finding& finding) const;

  std::vector<std::pair<size_t, Finding>> spent_;
};

}  // namespace fenceline
