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
  iterator from_word_at(uint64_t offset) { return lower_bound(offset - offset % kWordBytes); }

  // The one that begins just there, or the end.
  iterator at(uint64_t offset) {
    if (size() < kFewWords) return find(offset);
    if (recent_.size() < size()) recent_.assign(2 * std::bit_ceil(size()), end());
    iterator& found = slot_of(offset);
    if (found == end() || found->first != offset) found = find(offset);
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
  static constexpr size_t kFewWords = 16;

  iterator& slot_of(uint64_t offset) {
    return recent_[offset / sizeof(uint32_t) & (recent_.size() - 1)];
  }

  void forget(uint64_t offset) {
    if (!recent_.empty()) slot_of(offset) = end();
  }

  std::vector<iterator> recent_;
};

}  // namespace fenceline
