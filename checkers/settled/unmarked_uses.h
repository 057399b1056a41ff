// What has been done to a region by those who leave no marks: hosts, copies and other kernels.
#pragma once

#include <vector>

#include "sim/model/events.h"

namespace fenceline {

class UnmarkedUses {
 public:
  void add(Thread by, uint64_t begin, uint64_t end);
  // Whether all that may have touched these bytes come before the group's launch.
  bool precede(const Group& group, uint64_t begin, uint64_t end) const;

 private:
  // All that one activity has done, and perhaps others that happen before it.
  struct Use {
    ActivityId activity;
    Stamp stamp;
    uint64_t begin;
    uint64_t end;
  };

  std::vector<Use> uses_;
  bool has_too_many_ = false;
};

}  // namespace fenceline
