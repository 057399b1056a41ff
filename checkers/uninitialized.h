// Reports loads of bytes that nothing has written. Copies carry such bytes along silently.
#pragma once

#include "checkers/findings.h"
#include "checkers/written_bytes.h"
#include "sim/model/observer.h"

namespace fenceline {

class UninitializedChecker final : public Observer {
 public:
  explicit UninitializedChecker(Findings& findings) : findings_(findings) {}

  void on_region_created(const Region& region) override;
  void on_region_destroyed(const Region& region, const Thread* by) override;
  void on_region_escaped(const Region& region, uint64_t offset) override;
  void on_access(const Access& access) override {
    if (access.source || !written_[raw(access.region->id)].is_complete()) check(access);
  }
  void on_reads(const Access& first, Repeats repeats) override {
    if (first.typed && !written_[raw(first.region->id)].is_complete()) check(first, repeats);
  }
  void on_use(const Access& access) override { on_access(access); }

 private:
  void check(const Access& access);
  void check(const Access& first, Repeats repeats);
  void report(const Access& access);

  Findings& findings_;
  std::vector<WrittenBytes> written_;  // By region.
};

}  // namespace fenceline
