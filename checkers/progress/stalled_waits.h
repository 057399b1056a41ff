// The waiting loops of a stall, gathered by launch and line.
#pragma once

#include "checkers/findings.h"

namespace fenceline {

class StalledWaits {
 public:
  // The wavefronts of one launch that wait at one site.
  struct Wait {
    ActivityId activity{};
    ThreadAt where;
    const Stall::Poll* poll = nullptr;  // The first of them.
    const Stall::Word* word = nullptr;
    bool atomic = false;
    bool may_signal = false;  // Once the loop ends.
    bool overshot = false;    // It waits for equality, and the word is beyond that value.
    uint32_t wavefronts = 0;
    uint64_t threads = 0;
  };

  StalledWaits(const Findings& findings, const Stall& stall);

  const std::vector<Wait>& all() const { return waits_; }
  // "waits for bytes 0..3 of GPU 0's flag to be == 1; it holds 0"
  std::string describe(const Wait& wait) const;
  // Whether it might change a word that is waited on.
  bool may_write(const Stall::Queued& queued) const;
  // "consume on GPU 1"
  std::string name_of(ActivityId id) const;

 private:
  void add(const Stall::Poll& poll);

  const Findings& findings_;
  std::vector<Wait> waits_;
};

}  // namespace fenceline
