// Reports atomics that pass values beyond one GPU through coarse-grained memory.
#pragma once

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

class CoarseSignalChecker final : public Observer {
 public:
  explicit CoarseSignalChecker(Findings& findings) : findings_(findings) {}

  void on_access(const Access& access) override {
    if (access.atomic && access.atomic->foreign_writer && access.region->coarse) {
      report(access, *access.atomic->foreign_writer);
    }
  }

 private:
  void report(const Access& access, const ThreadAt& writer);

  Findings& findings_;
};

}  // namespace fenceline
