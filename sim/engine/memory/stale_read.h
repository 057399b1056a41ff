// Shows what a race can do, by giving one instruction the values that a cache might have kept.
#pragma once

#include <map>
#include <vector>

#include "sim/abi/options.h"
#include "sim/model/events.h"

namespace fenceline {

// Compiled code reads memory itself, so the old values are put there for as long as it takes.
class StaleValues {
 public:
  explicit StaleValues(const StaleRead& wanted) : wanted_(wanted) {}

  // Before the access is made.
  void note(const Access& access);
  void restore();

 private:
  StaleRead wanted_;
  std::map<uintptr_t, std::byte> old_;  // By the origin of their region.
  std::vector<std::pair<std::byte*, std::byte>> displaced_;
};

}  // namespace fenceline
