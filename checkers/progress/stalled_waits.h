// The waiting loops of a stall, gathered by launch and line.
#pragma once

#include <string>
#include <vector>

#include "checkers/findings.h"
#include "checkers/members.h"

namespace fenceline {

class StalledWaits {
 public:
  // One wavefront or host thread, or all the wavefronts of one launch that wait at one site.
  struct Wait {
    // Whether it would end if the word held the value. Without a test, any change may do that.
    bool accepts(uint64_t value) const {
      return test.is_known() ? test.passes(value, poll->wanted) : value != word->value;
    }
    // It waits for equality, and the word is beyond that value.
    bool is_overshot() const {
      return test.relation == Relation::kEqual && poll->wanted != 0 &&
             test.distance(word->value, poll->wanted) > 0;
    }
    // It tests only the low part of the word. The rest may be data.
    bool reads_packet() const { return test.is_known() && test.read_bits < 8 * word->size; }
    WordFormat format() const {
      return {word->region ? &*word->region : nullptr, word->offset, word->size, test};
    }

    ActivityId activity{};
    ThreadAt where;
    const Stall::Poll* poll = nullptr;  // The first of them.
    const Stall::Word* word = nullptr;  // The one that most likely decides.
    ExitTest test;                      // Of that word.
    SiteId key = kNoSite;               // The site by which a finding is known.
    bool atomic = false;
    bool takes_lock = false;  // Its read would change the word, if that held what it waits for.
    bool may_signal = false;  // Once the loop ends.
    uint32_t wavefronts = 1;
    uint64_t threads = 0;
  };

  StalledWaits(const Findings& findings, const Stall& stall);

  const std::vector<Wait>& all() const { return waits_; }
  // Not gathered.
  const std::vector<Wait>& each() const { return each_; }
  // The same wait, with respect to another of the words that it reads.
  Wait about(Wait wait, const Stall::Word& word) const;
  // "waits for GPU 0's flags[2] to be == 1; it holds 0"
  std::string describe(const Wait& wait) const;
  // Whether it might change a word that is waited on.
  bool may_write(const Stall::Queued& queued) const;
  // "consume on GPU 1"
  std::string name_of(ActivityId id) const;

 private:
  Wait wait_of(const Stall::Poll& poll) const;
  int rank_of(const Stall::Word& word, const Site& loop) const;

  const Findings& findings_;
  std::vector<Wait> waits_;
  std::vector<Wait> each_;
};

}  // namespace fenceline
