// A workgroup's accesses to one LDS variable since its last barrier.
#pragma once

#include "checkers/races/shadow/shadow.h"
#include "sim/support/dcheck.h"

namespace fenceline {

// Nobody else can see LDS, so a barrier of the whole workgroup makes all earlier accesses
// irrelevant. Until two threads conflict, accesses therefore race with nothing, and are only listed
// in case they are needed. A list that reaches the next barrier is thrown away.
class Interval {
 public:
  explicit Interval(uint64_t size) : size_(static_cast<uint32_t>(size)) {}

  // Takes the accesses if they cannot race. Otherwise the caller must call `move_to`, and check
  // them there.
  [[gnu::always_inline]] bool take(const Access& first, Repeats repeats) {
    const Group& group = first.thread.group();
    FENCELINE_DCHECK(barrier_ <= group.last_barrier &&
                     repeats.span_of(first).offset + repeats.span_of(first).size <= size_);
    if (group.last_barrier != barrier_) begin(group);
    if (given_up_ || first.atomic) return false;
    if (repeats.count == 1 && !first.writes && continues_last(first)) return true;
    if (entries_.size() == entries_.capacity() && !grow()) return false;
    entries_.emplace_back(static_cast<uint32_t>(first.offset), static_cast<uint32_t>(first.size),
                          static_cast<int32_t>(repeats.stride),
                          static_cast<uint8_t>(repeats.count - 1), first.writes,
                          static_cast<uint16_t>(first.thread.index()), group.now, first.site);
    return (!first.writes && !has_claims_) || claim_last();
  }

  // After this, nothing is taken until the next barrier.
  void move_to(Shadow& shadow, const Group& group);

 private:
  struct Entry {
    // Of the widest pieces that its accesses cover whole.
    int shift() const { return std::countr_zero(offset | size | stride); }

    uint32_t offset;
    uint32_t size;
    int32_t stride;
    uint8_t further;  // Accesses after the first.
    bool writes;
    uint16_t thread;
    Time time;
    SiteId site;
  };
  static_assert(Repeats::kMaxCount <= 256);

  // Who has accessed a piece. Claims are kept only once the interval has a write.
  //
  //   bit  31      13     12       11     10   0
  //        generation | shared | written | thread
  using Claim = uint32_t;
  static constexpr Claim kWritten = 1 << 11;
  static constexpr Claim kShared = 1 << 12;
  static constexpr Claim kGeneration = 1 << 13;

  // A loop whose reads the compiler could not describe still gets one entry for many of them.
  bool continues_last(const Access& read) {
    if (entries_.empty()) return false;
    Entry& last = entries_.back();
    if (last.thread != read.thread.index() || last.site != read.site || last.writes ||
        last.size != read.size || last.time != read.thread.group().now || last.further == UINT8_MAX)
      return false;
    return extend(last, static_cast<uint32_t>(read.offset));
  }
  bool extend(Entry& last, uint32_t offset);
  void begin(const Group& group);
  bool grow();
  // Drops the last entry if it conflicts with another.
  bool claim_last();
  bool claim_all();
  bool claim(const Entry& entry);

  uint32_t size_;
  Time barrier_ = 0;
  bool given_up_ = false;
  bool has_claims_ = false;
  bool shadow_is_stale_ = false;  // All that it holds came before a barrier.
  int shift_ = 4;                 // Of the pieces' width.
  Claim generation_ = 0;
  std::vector<Entry> entries_;
  std::vector<Claim> claims_;
};

}  // namespace fenceline
