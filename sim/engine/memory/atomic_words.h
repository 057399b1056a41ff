// The words of an allocation that atomics have accessed.
#pragma once

#include <map>

#include "sim/model/store_history.h"

namespace fenceline {

// Atomics are naturally aligned and at most this wide, so two either nest or do not overlap.
constexpr uint64_t kWordBytes = 8;

struct AtomicWord {
  uint32_t size = 0;
  StoreHistory history;
  uint64_t unwritten_bits = 0;  // Of the value that the history begins with.
};

// By offset. It remembers recent searches, since threads mostly come back to the same flags.
class AtomicWords : private std::map<uint64_t, AtomicWord> {
 public:
  using map::begin, map::empty, map::end, map::find, map::iterator;

  // The first that begins in the aligned `kWordBytes` around the offset, or after them.
  iterator from_word_at(uint64_t offset) {
    const uint64_t word = offset / kWordBytes;
    if (size() < kRecent) return lower_bound(word * kWordBytes);
    recent_.resize(kRecent, end());
    iterator& found = recent_[word % kRecent];
    if (found == end() || found->first / kWordBytes != word) {
      const auto next = lower_bound(word * kWordBytes);
      if (next == end() || next->first / kWordBytes != word) return next;
      found = next;
    }
    return found;
  }

  iterator insert(iterator next, uint64_t offset, AtomicWord word) {
    forget(offset);
    return emplace_hint(next, offset, std::move(word));
  }
  iterator erase(iterator word) {
    forget(word->first);
    return map::erase(word);
  }
  void clear() {
    recent_.clear();
    map::clear();
  }

 private:
  static constexpr size_t kRecent = 64;

  void forget(uint64_t offset) {
    if (!recent_.empty()) recent_[offset / kWordBytes % kRecent] = end();
  }

  std::vector<iterator> recent_;
};

}  // namespace fenceline
