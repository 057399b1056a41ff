// For each piece of a region, the accesses with which a later one could race.
#pragma once

#include <memory>
#include <vector>

#include "sim/model/group.h"

namespace fenceline {

// One instruction's accesses to a piece by some lanes of a wavefront at one time. Packed, because
// there are two in every cell.
struct [[gnu::packed, gnu::aligned(4)]] Record {
  LaneMask lanes = 0;  // None in an empty record.
  WaveId wave{};
  Time time = 0;
  SiteId site = kNoSite;

  Stamp stamp() const { return {lanes, wave, time}; }
  bool same_instruction(const Record& other) const {
    return wave == other.wave && time == other.time && site == other.site;
  }
};

// Records that do not fit in their cell, all of one kind, so that an access which cannot race
// with that kind passes over them at once.
struct Bucket {
  // This many records are let in before the first search for redundant ones.
  static constexpr size_t kUntidy = 4;

  struct Kind {
    bool writes = false;
    bool atomic = false;
    Scope scope = Scope::kThread;
    uint64_t instance = 0;  // Of the scope, but no wider than a GPU.

    bool operator==(const Kind&) const = default;
  };

  Kind kind;
  std::vector<Record> records;
  size_t tidy_at = kUntidy;
  TimeMap all_known_to;  // A clock that is known to cover every record.
};

struct Overflow {
  std::vector<Bucket> buckets;
  bool has_writes = false;
};

struct Cell {
  Cell() = default;
  Cell(const Cell& other)
      : write(other.write),
        read(other.read),
        more(other.more ? std::make_unique<Overflow>(*other.more) : nullptr) {}
  Cell(Cell&&) = default;
  Cell& operator=(Cell&&) = default;
  ~Cell() = default;

  Record write;  // The latest plain write.
  Record read;   // The latest plain read.
  std::unique_ptr<Overflow> more;
};

// A page's cells are all as wide as its finest access so far, so no access covers part of a cell:
//
//   after hipMemset       [                  one cell                   ]
//   after float4 accesses [ 16 bytes ][ 16 bytes ][ 16 bytes ] ...
//   after a half access   [2][2][2][2][2][2][2][2][2][2][2][2] ...
class Shadow {
 public:
  Shadow() = default;
  // Small pages suit memory that is touched here and there, and large ones copies and fills.
  Shadow(uint64_t size, bool small_pages) : size_(size), page_shift_(small_pages ? 6 : 10) {}

  // Calls back with each cell of the range, its offset and its width.
  template <class Visit>
  void for_each_cell(uint64_t offset, uint64_t size, const Visit& visit) {
    const uint64_t end = offset + size;
    while (offset < end) {
      const uint64_t stop = std::min(end, (offset | (page_bytes() - 1)) + 1);
      // A cell may reach past the region's end, where nothing is accessed.
      const uint64_t edges = offset | (stop == size_ ? 0 : stop) | page_bytes();
      Page& page = page_at(offset, std::countr_zero(edges));
      const uint64_t width = uint64_t{1} << page.shift;
      Cell* cell = &page.cells[(offset & (page_bytes() - 1)) >> page.shift];
      for (; offset < stop; offset += width) visit(*cell++, offset, std::min(width, stop - offset));
    }
  }

  // Calls back with every cell that has been accessed.
  template <class Visit>
  void for_each_used_cell(const Visit& visit) {
    for (size_t index = 0; index < tables_.size() * kTablePages; ++index) {
      if (tables_[index / kTablePages].size() <= index % kTablePages) continue;
      Page& page = tables_[index / kTablePages][index % kTablePages];
      for (const Cell& cell : page.cells) visit(cell);
    }
  }

 private:
  static constexpr uint64_t kTablePages = 1024;

  struct Page {
    std::vector<Cell> cells;
    int shift = 64;  // Of the cells' width. Above any other until the page is used.
  };

  uint64_t page_bytes() const { return uint64_t{1} << page_shift_; }

  Page& page_at(uint64_t offset, int shift) {
    const uint64_t index = offset >> page_shift_;
    if (index / kTablePages < tables_.size()) {
      std::vector<Page>& table = tables_[index / kTablePages];
      if (!table.empty() && table[index % kTablePages].shift <= shift)
        return table[index % kTablePages];
    }
    return refine(index, shift);
  }
  Page& refine(uint64_t index, int shift);

  uint64_t size_ = 0;
  int page_shift_ = 0;
  std::vector<std::vector<Page>> tables_;
};

}  // namespace fenceline
