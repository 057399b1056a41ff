// Shows what a race can do, by giving one instruction the values that a cache might have kept.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "sim/abi/options.h"
#include "sim/model/byte_mask.h"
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
  struct Line {
    ByteMask kept = 0;
    std::array<std::byte, kLineBytes> bytes;
  };

  StaleRead wanted_;
  std::unordered_map<uintptr_t, Line> old_;  // By the origin of its first byte.
  std::vector<std::pair<std::byte*, std::byte>> displaced_;
};

}  // namespace fenceline
