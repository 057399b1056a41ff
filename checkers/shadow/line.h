// The accesses to 64 bytes with which a later one could race.
#pragma once

#include "checkers/shadow/strip.h"

namespace fenceline {

// A line has strips for as long as they are few, and every access is plain and races with nothing.
// Otherwise it has cells, which are all as wide as its finest access so far.
class Line {
 public:
  Line() = default;
  explicit Line(const Strip& only) : strips_{only} {}
  Line(const Line& other)
      : strips_(other.strips_),
        cells_(other.cells_ ? std::make_unique<std::vector<Cell>>(*other.cells_) : nullptr) {}
  Line(Line&&) = default;
  Line& operator=(Line&&) = default;
  ~Line() = default;

  // Records one lane's plain access, unless the line has cells or the access races.
  // `precedes(strip, bytes)` says whether that part of a strip happens before the access.
  template <class Precedes>
  bool try_strip(const Strip& one, const Group& group, const Precedes& precedes) {
    if (cells_) return false;
    for (const Strip& strip : strips_) {
      const ByteMask both = strip.writes || one.writes ? strip.bytes & one.bytes : 0;
      if (both != 0 && !precedes(strip, both)) return false;
    }
    add_strip(one, group);
    return true;
  }

  // Records a plain access that is known to have raced with nothing, in strips or in cells. It asks
  // no clock, so the access may be from long ago.
  void restore(const Strip& one, const Group& group);

  // Calls back with each cell of the bytes, its first byte and its width.
  template <class Visit>
  void for_each_cell(ByteMask bytes, const Visit& visit) {
    const uint64_t first = std::countr_zero(bytes);
    const uint64_t end = first + std::popcount(bytes);
    const int shift = refine(std::countr_zero(first | end));
    for (uint64_t byte = first; byte < end; byte += uint64_t{1} << shift)
      visit((*cells_)[byte >> shift], byte, uint64_t{1} << shift);
  }

  void prefetch() const { __builtin_prefetch(strips_.data(), 1); }

  // Adds the plain accesses that do not happen before `thread`.
  void list_unordered(Thread thread, std::vector<RacingAccess>& found) const;

 private:
  static constexpr size_t kMaxStrips = 48;

  void add_strip(const Strip& one, const Group& group) {
    if (one.writes) overwrite(one.bytes);
    bool has_sibling = false;
    for (auto strip = strips_.end(); strip != strips_.begin();) {
      if (!(--strip)->same_instruction(one)) continue;
      if (strip->take(one)) return strip->has_sibling ? join_sibling(strip) : void();
      has_sibling = true;
    }
    push(one, has_sibling, group);
  }

  void overwrite(ByteMask bytes) {
    bool emptied = false;
    for (Strip& strip : strips_) emptied |= (strip.bytes &= ~bytes) == 0;
    if (emptied) drop_empty_strips();
  }

  void drop_empty_strips();
  void join_sibling(std::vector<Strip>::iterator strip);
  void push(const Strip& one, bool has_sibling, const Group& group);
  void tidy(const Strip& incoming, const Group& group);

  // Makes cells that are at most 2^shift bytes wide, and returns their shift.
  int refine(int shift) {
    if (!cells_ || cells_->size() < kLineBytes >> shift) make_cells(shift);
    return static_cast<int>(kLineShift) - std::countr_zero(cells_->size());
  }
  void make_cells(int shift);

  std::vector<Strip> strips_;  // Oldest first. At most one writes each byte.
  std::unique_ptr<std::vector<Cell>> cells_;
};

}  // namespace fenceline
