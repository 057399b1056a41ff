// The general form of shadow memory: for each piece of a line, the accesses with which a later one
// could race. All races are found here.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "sim/model/events.h"

namespace fenceline {

// One side of a race.
struct RacingAccess {
  ThreadAt where;
  Time time = 0;
  bool writes = false;
  bool atomic = false;
  bool is_overwritten = false;  // A later write has changed the bytes.
};

struct Race {
  RacingAccess earlier;
  RacingAccess later;
  uint64_t offset = 0;  // The bytes that both touch, or some of them.
  uint64_t size = 0;
};

using ReportRace = std::function<void(const Access& access, const Race& race)>;

// A byte keeps this many accesses that have raced.
constexpr size_t kMaxRacingRecords = 64;

// Nobody learns of part of a kernel that has no atomics. Once two of its workgroups have read a
// byte, a write races with one of those reads or with none of the kernel's.
inline bool two_readers_suffice(const Activity& launch) {
  return launch.kernel && !launch.kernel->has_atomics;
}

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

struct KeptRecord : Record {
  uint32_t version = 0;  // The cell's, just after the access.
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
  std::vector<KeptRecord> records;
  size_t tidy_at = kUntidy;
  TimeMap all_known_to;  // A clock that is known to cover every record.
};

// Tells whether bytes have changed since some write, also after their cell has been split.
class Versions {
 public:
  uint32_t latest() const { return latest_; }
  // Of a write to these bytes. Returns the version after it.
  uint32_t note(const Access& write, uint64_t offset, uint64_t size);
  bool has_changed_since(uint32_t version, uint64_t offset, uint64_t size) const;

 private:
  // No atomic is wider. Of a wider cell, all bytes count as changed when one does.
  static constexpr uint64_t kBytes = 8;

  uint32_t latest_ = 0;
  std::array<uint32_t, kBytes> changed_in_{};  // By offset, modulo that.
};

struct Overflow {
  std::vector<Bucket> buckets;
  Versions versions;              // They are noted while a record of a write stays.
  uint32_t version_of_write = 0;  // That of the cell's own.
  bool has_writes = false;
  bool has_overflowed = false;  // It has had to forget accesses that have raced.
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

  // Reports the races of an access that covers the cell, records it, and returns whether there
  // were any. The cell stands for `size` bytes from `offset`.
  bool check(const Access& access, uint64_t offset, uint64_t size, const ReportRace& report);
  // Records a plain access that is known to have raced with nothing. Earlier ones come first.
  void restore(const Record& record, bool writes);
  // Adds the plain accesses that do not happen before `thread`.
  void list_unordered(Thread thread, std::vector<RacingAccess>& found) const;

  Record write;  // The latest plain write.
  Record read;   // The latest plain read.
  std::unique_ptr<Overflow> more;
};

}  // namespace fenceline
