// Explains a wait that never ends from what has been done to its word.
#pragma once

#include <optional>

#include "checkers/progress/explanation.h"
#include "checkers/progress/word_history.h"

namespace fenceline {

class WordCauses {
 public:
  using Wait = StalledWaits::Wait;

  WordCauses(const Findings& findings, const Stall& stall, const StalledWaits& waits,
             const WordHistory& history)
      : findings_(findings), stall_(stall), waits_(waits), history_(history) {}

  // A signal has been sent and lost, or none could be recognised. No other work matters then.
  std::optional<Explanation> lost_signal() const;
  // These two hold only if no work that is held up would end the wait.
  std::optional<Explanation> misdirected_signal(const Wait& wait) const;
  std::optional<Explanation> missing_signal(const Wait& wait) const;

  // That a stream owes a share: it has added before, or has yet to run a kernel that has.
  enum class Evidence : uint8_t { kHasAdded, kHasKernelQueued };
  // Whether the count that `wait` wants is short of the share of a stream that is stuck at `other`.
  bool lacks_share_of(const Wait& wait, const Wait& other, Evidence evidence) const;

  // The latest writes to its word, oldest first.
  std::vector<Location> latest_writes(const Wait& wait) const;

 private:
  using Word = WordHistory::Word;
  using Write = WordHistory::Write;

  std::optional<Explanation> out_of_range(const Wait& wait, const Word& word) const;
  std::optional<Explanation> wrapped(const Wait& wait, const Word& word) const;
  std::optional<Explanation> packet_replaced(const Wait& wait, const Word& word) const;
  std::optional<Explanation> wiped(const Wait& wait, const Word& word) const;
  std::optional<Explanation> surplus_wiped(const Wait& wait, const Word& word) const;
  std::optional<Explanation> overshot(const Wait& wait, const Word& word) const;
  std::optional<Explanation> taken_for_empty(const Wait& wait, const Word& word) const;
  std::optional<Explanation> lock_held(const Wait& wait, const Word& word) const;
  std::optional<Explanation> too_few_arrivals(const Wait& wait, const Word& word) const;

  Explanation replaced(const Wait& wait, const Write& lost, const Write& next) const;
  const WordHistory::Reader* reader_in(const WordHistory::Readers& readers, const Wait& wait) const;
  std::optional<uint64_t> latest_passed(const Wait& wait, const Word& word) const;
  bool follows_in_stream(const Write& first, const Write& second) const;
  bool is_running(GroupId group) const;
  Location at(const char* role, const Write& write, const Wait& wait) const;

  const Findings& findings_;
  const Stall& stall_;
  const StalledWaits& waits_;
  const WordHistory& history_;
};

}  // namespace fenceline
