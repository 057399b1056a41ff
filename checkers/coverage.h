// Notes which atomics, fences and barriers of the launched kernels have run.
#pragma once

#include <set>

#include "checkers/findings.h"
#include "checkers/report/audit.h"
#include "sim/model/observer.h"

namespace fenceline {

class Coverage final : public Observer {
 public:
  explicit Coverage(const Findings& findings) : findings_(findings) {}

  void on_access(const Access& access) override {
    if (access.atomic) reach(access.site);
  }
  void on_count(SiteId site) override { reach(site); }
  void on_fence(const Group& /*group*/, const LanesAt& lanes) override { reach(lanes.site); }
  void on_barrier(const Group& group, std::span<const LanesAt> arrivals) override;
  void on_activity_started(ActivityId activity, const VectorClock& start) override;

  Basis basis() const;
  SiteCoverage sites() const;
  // With every SHMEM-style fence and quiet: one has run if the fence inside it has.
  std::vector<SyncSite> executed() const;

 private:
  void reach(SiteId site) {
    if (reached_.size() <= raw(site)) reached_.resize(raw(site) + 1);
    reached_[raw(site)] = true;
  }
  bool reached(SiteId site) const { return raw(site) < reached_.size() && reached_[raw(site)]; }
  std::string describe(SiteId site) const;

  const Findings& findings_;
  std::set<const KernelInfo*> launched_;
  std::set<DeviceId> gpus_;
  uint64_t launches_ = 0;
  std::vector<bool> reached_;
};

}  // namespace fenceline
