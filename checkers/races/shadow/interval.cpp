#include "checkers/races/shadow/interval.h"

#include <utility>

namespace fenceline {

void Interval::begin(const Group& group) {
  barrier_ = group.last_barrier;
  // A thread that has returned releases nothing to later barriers.
  given_up_ = group.registry[group.id].left_at != nullptr;
  if (given_up_) return;
  entries_.clear();
  has_claims_ = false;
  shadow_is_stale_ = true;
}

// A longer list would take more room than the variable's cells.
bool Interval::grow() {
  constexpr size_t kFirst = 64;
  constexpr size_t kEntriesPerByte = 4;
  constexpr size_t kAlwaysAllowed = 4096;
  if (entries_.size() >= std::max(kAlwaysAllowed, kEntriesPerByte * size_)) return false;
  entries_.reserve(std::max(kFirst, 2 * entries_.size()));
  return true;
}

[[gnu::always_inline]] inline bool Interval::claim(const Entry& entry) {
  const Claim own = generation_ | entry.thread;
  const auto take = [&](Claim& piece) {
    const Claim now = piece < generation_ ? own : piece;
    const bool alone = (now & ~kWritten) == own;
    piece = now | (!alone ? kShared : entry.writes ? kWritten : 0);
    return alone || (!entry.writes && (now & kWritten) == 0);
  };
  const uint32_t pieces = entry.size >> shift_;
  if (pieces == 1 && entry.further == 0) return take(claims_[entry.offset >> shift_]);
  uint32_t offset = entry.offset;
  for (int left = entry.further; left >= 0; --left, offset += entry.stride) {
    if (!std::ranges::all_of(std::span(&claims_[offset >> shift_], pieces), take)) return false;
  }
  return true;
}

bool Interval::extend(Entry& last, uint32_t offset) {
  const auto stride = static_cast<int32_t>(offset - last.offset - last.stride * last.further);
  if (last.further != 0 && stride != last.stride) return false;
  Entry next = last;
  next.offset = offset;
  next.stride = next.further = 0;
  // One that conflicts fails again as an entry of its own.
  if (has_claims_ && (next.shift() < shift_ || !claim(next))) return false;
  last.stride = stride;
  ++last.further;
  return true;
}

bool Interval::claim_last() {
  const Entry& last = entries_.back();
  if (has_claims_ && last.shift() >= shift_ ? claim(last) : claim_all()) return true;
  entries_.pop_back();
  return false;
}

[[gnu::noinline]] bool Interval::claim_all() {
  for (const Entry& entry : entries_) shift_ = std::min(shift_, entry.shift());
  generation_ += kGeneration;
  if (generation_ == 0) {
    claims_.clear();
    generation_ = kGeneration;
  }
  claims_.resize((size_ >> shift_) + 1);
  has_claims_ = true;
  return std::ranges::all_of(entries_, [&](const Entry& entry) { return claim(entry); });
}

void Interval::move_to(Shadow& shadow, const Group& group) {
  given_up_ = true;
  if (std::exchange(shadow_is_stale_, false)) shadow = Shadow(size_);
  for (const Entry& entry : entries_) {
    StridedAccess one{.lanes = lane_bit(entry.thread % kWaveSize),
                      .wave = wave_of(group.id, entry.thread / kWaveSize),
                      .time = entry.time,
                      .site = entry.site,
                      .writes = entry.writes};
    uint32_t offset = entry.offset;
    for (int left = entry.further; left >= 0; --left, offset += entry.stride) {
      for_each_line_of(offset, entry.size, [&](uint64_t line, ByteMask bytes) {
        one.bytes = bytes;
        shadow.line_at(line).restore(one, group);
      });
    }
  }
  entries_.clear();
}

}  // namespace fenceline
