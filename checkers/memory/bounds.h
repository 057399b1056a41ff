// Reports accesses outside their allocation, to freed memory, and to memory that is not theirs.
#pragma once

#include <unordered_map>

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

class BoundsChecker final : public Observer {
 public:
  explicit BoundsChecker(Findings& findings) : findings_(findings) {}

  void on_stray_access(const StrayAccess& access) override;
  void on_region_destroyed(const Region& region, const Thread* by) override;

 private:
  void explain(const StrayAccess& access, Finding& finding) const;
  Location free_of(const Region& region) const;

  Findings& findings_;
  std::unordered_map<RegionId, std::pair<ThreadId, Time>> freed_by_;
};

}  // namespace fenceline
