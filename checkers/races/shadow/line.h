// The accesses to 64 bytes with which a later one could race.
#pragma once

#include "checkers/races/shadow/strided_access.h"
#include "sim/support/dcheck.h"

namespace fenceline {

// A line has strided accesses for as long as they are few, and every access is plain and races with
// nothing. Otherwise it has cells, which are all as wide as its finest access so far.
class Line {
 public:
  Line() = default;
  explicit Line(const StridedAccess& only) : strided_{only} {}
  Line(const Line& other)
      : strided_(other.strided_),
        cells_(other.cells_ ? std::make_unique<std::vector<Cell>>(*other.cells_) : nullptr) {}
  Line(Line&&) = default;
  Line& operator=(Line&&) = default;
  ~Line() = default;

  // Records one lane's plain access, unless the line has cells or the access races.
  // `precedes(strided access, bytes)` says whether that part of a strided access happens before the
  // access.
  template <class Precedes>
  bool try_strided(const StridedAccess& one, const Group& group, const Precedes& precedes) {
    if (!can_take(one, precedes)) return false;
    add_strided(one, group);
    return true;
  }
  // The same for several lanes, which do not race with each other.
  template <class Precedes>
  bool try_lanes(const StridedAccess& several, const Group& group, const Precedes& precedes) {
    if (!can_take(several, precedes)) return false;
    add_lanes(several, group);
    return true;
  }

  // Records a plain access that is known to have raced with nothing, in strided accesses or in
  // cells. It asks no clock, so the access may be from long ago.
  void restore(const StridedAccess& one, const Group& group);

  // Calls back with each cell of the bytes, its first byte and its width.
  template <class Visit>
  void for_each_cell(ByteMask bytes, const Visit& visit) {
    const uint64_t first = std::countr_zero(bytes);
    const uint64_t end = first + std::popcount(bytes);
    FENCELINE_DCHECK(is_well_formed() && bytes == bytes_from(first, end - first));
    const int shift = refine(std::countr_zero(first | end));
    for (uint64_t byte = first; byte < end; byte += uint64_t{1} << shift)
      visit((*cells_)[byte >> shift], byte, uint64_t{1} << shift);
  }

  void for_each_write(ByteMask bytes, const std::function<void(const Record&)>& visit) const;

  void prefetch() const { __builtin_prefetch(strided_.data(), 1); }

  // Adds the plain accesses that do not happen before `thread`.
  void list_unordered(Thread thread, std::vector<RacingAccess>& found) const;

 private:
  static constexpr size_t kMaxStrided = 48;

  template <class Precedes>
  bool can_take(const StridedAccess& later, const Precedes& precedes) const {
    return !cells_ && std::ranges::all_of(strided_, [&](const StridedAccess& strided) {
      const ByteMask both = strided.writes || later.writes ? strided.bytes & later.bytes : 0;
      return both == 0 || precedes(strided, both);
    });
  }

  void add_lanes(const StridedAccess& several, const Group& group);
  void add_strided(const StridedAccess& one, const Group& group) {
    FENCELINE_DCHECK(is_well_formed() && !cells_ && one.bytes != 0 &&
                     std::has_single_bit(one.lanes));
    if (one.writes) overwrite(one.bytes);
    bool has_sibling = false;
    for (auto strided = strided_.end(); strided != strided_.begin();) {
      if (!(--strided)->same_instruction(one)) continue;
      if (strided->take(one)) return strided->has_sibling ? join_sibling(strided) : void();
      has_sibling = true;
    }
    push(one, has_sibling, group);
  }

  void overwrite(ByteMask bytes) {
    bool emptied = false;
    for (StridedAccess& strided : strided_) emptied |= (strided.bytes &= ~bytes) == 0;
    if (emptied) drop_empty();
  }

  bool is_well_formed() const;
  void drop_empty();
  void join_sibling(std::vector<StridedAccess>::iterator strided);
  void push(const StridedAccess& one, bool has_sibling, const Group& group);
  void tidy(const StridedAccess& incoming, const Group& group);

  // Makes cells that are at most 2^shift bytes wide, and returns their shift.
  int refine(int shift) {
    if (!cells_ || cells_->size() < kLineBytes >> shift) make_cells(shift);
    return static_cast<int>(kLineShift) - std::countr_zero(cells_->size());
  }
  void make_cells(int shift);

  std::vector<StridedAccess> strided_;  // Oldest first. At most one writes each byte.
  std::unique_ptr<std::vector<Cell>> cells_;
};

}  // namespace fenceline
