#include "checkers/races/shadow/cells.h"

#include <map>

#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

constexpr Bucket::Kind kPlainReads{.writes = false};
constexpr Bucket::Kind kPlainWrites{.writes = true};

RacingAccess racing(const Record& record, LaneMask lanes, const Bucket::Kind& kind) {
  return {{{record.wave, first_lane(lanes)}, record.site}, record.time, kind.writes, kind.atomic};
}

Overflow& overflow_of(Cell& cell) {
  if (!cell.more) cell.more = std::make_unique<Overflow>();
  return *cell.more;
}

Bucket& bucket_of(Cell& cell, const Bucket::Kind& kind) {
  overflow_of(cell).has_writes |= kind.writes;
  std::vector<Bucket>& buckets = cell.more->buckets;
  const auto found = std::ranges::find(buckets, kind, &Bucket::kind);
  return found != buckets.end() ? *found : buckets.emplace_back(Bucket{kind});
}

// The oldest, which is the least likely to be near a later access.
void keep_one_of_each_site(std::vector<KeptRecord>& records) {
  auto end = records.begin();
  for (const KeptRecord& record : records) {
    if (std::none_of(records.begin(), end,
                     [&](const Record& one) { return one.site == record.site; }))
      *end++ = record;
  }
  records.resize(std::min<size_t>(end - records.begin(), kMaxRacingRecords));
}

// One access against one cell.
class CellCheck {
 public:
  CellCheck(const ReportRace& report, const Access& access, Cell& cell, uint64_t offset,
            uint64_t size)
      : report_(report),
        access_(access),
        thread_(access.thread),
        cell_(cell),
        offset_(offset),
        size_(size),
        own_{lane_bit(thread_.id().lane), thread_.id().wave, thread_.group().now, access.site} {}

  void run() {
    FENCELINE_DCHECK(!cell_.more || cell_.more->has_writes ||
                     std::ranges::none_of(cell_.more->buckets,
                                          [](const Bucket& one) { return one.kind.writes; }));
    const KeptRecord write{cell_.write, cell_.more ? cell_.more->version_of_write : 0};
    const LaneMask racing_write = compare(write, kPlainWrites);
    const LaneMask racing_read = access_.writes ? compare({cell_.read}, kPlainReads) : 0;
    if (cell_.more && (access_.writes || cell_.more->has_writes)) compare_buckets();

    if (access_.atomic) return add(atomic_kind(), {own_, access_.writes ? next_version() : 0});
    if (!access_.writes) return record_read();
    keep_racing(write, racing_write, kPlainWrites);
    keep_racing({cell_.read}, racing_read, kPlainReads);
    if (cell_.more)
      cell_.more->version_of_write =
          cell_.more->has_writes ? next_version() : cell_.more->versions.latest();
    cell_.write = own_;
    cell_.read = {};
  }

  bool raced() const { return raced_; }

 private:
  const ThreadRegistry& registry() const { return thread_.group().registry; }
  bool is_plain_write() const { return access_.writes && !access_.atomic; }

  uint32_t next_version() { return overflow_of(cell_).versions.note(access_, offset_, size_); }

  Bucket::Kind atomic_kind() const {
    const Scope scope = access_.atomic->scope;
    const Scope level = std::clamp(scope, Scope::kWavefront, Scope::kAgent);
    return {access_.writes, true, scope, instance(thread_.place(), level)};
  }

  // Reports a race with the record, and returns the lanes that race.
  LaneMask compare(const KeptRecord& record, const Bucket::Kind& kind) {
    if (record.lanes == 0) return 0;
    LaneMask lanes = thread_.unordered(record.stamp());
    if (lanes != 0 && kind.atomic && access_.atomic &&
        inclusive(registry().place_of({record.wave, first_lane(lanes)}), kind.scope,
                  thread_.place(), access_.atomic->scope)) {
      lanes = 0;
    }
    if (lanes != 0) [[unlikely]] {
      const RacingAccess later{
          {thread_.id(), access_.site}, own_.time, access_.writes, access_.atomic != nullptr};
      RacingAccess earlier = racing(record, lanes, kind);
      earlier.is_overwritten =
          kind.writes && cell_.more &&
          cell_.more->versions.has_changed_since(record.version, offset_, size_);
      raced_ = true;
      report_(access_, {earlier, later, offset_, size_});
    }
    return lanes;
  }

  bool cannot_race_with(const Bucket::Kind& kind) const {
    if (!kind.writes && !access_.writes) return true;
    if (!kind.atomic || !access_.atomic) return false;
    const Scope common = std::min(kind.scope, access_.atomic->scope);
    return common == Scope::kSystem ||
           (common != Scope::kThread && kind.instance == instance(thread_.place(), common));
  }

  void compare_buckets() {
    for (Bucket& bucket : cell_.more->buckets) {
      if (cannot_race_with(bucket.kind)) continue;
      if (is_plain_write()) {
        // It subsumes all that it comes after.
        for (KeptRecord& record : bucket.records) record.lanes = compare(record, bucket.kind);
        std::erase_if(bucket.records, [](const Record& record) { return record.lanes == 0; });
        cell_.more->has_overflowed |= bucket.records.size() > kMaxRacingRecords;
        if (cell_.more->has_overflowed) keep_one_of_each_site(bucket.records);
      } else {
        compare_bucket(bucket);
      }
    }
    if (!is_plain_write()) return;
    // The empty bucket of reads is kept, since a cell that had several readers will have more.
    std::erase_if(cell_.more->buckets, [](const Bucket& bucket) {
      return bucket.records.empty() && bucket.kind != kPlainReads;
    });
    cell_.more->has_writes = std::ranges::any_of(
        cell_.more->buckets, [](const Bucket& bucket) { return bucket.kind.writes; });
  }

  // Many threads with one clock often face the same long bucket, as after a grid-wide barrier.
  void compare_bucket(Bucket& bucket) {
    const TimeMap& known = thread_.clock().before;
    FENCELINE_DCHECK(known.empty() || bucket.all_known_to != known ||
                     std::ranges::all_of(bucket.records, [&](const Record& one) {
                       return registry().unknown(one.stamp(), known) == 0;
                     }));
    if (!known.empty() && bucket.all_known_to == known) return;
    bool all_known = true;
    size_t races = 0;
    for (const KeptRecord& record : bucket.records) {
      if (registry().unknown(record.stamp(), known) == 0) continue;
      all_known = false;
      if (compare(record, bucket.kind) != 0 && ++races == kMaxRacingRecords) break;
    }
    if (all_known) bucket.all_known_to = known;
  }

  void keep_racing(KeptRecord record, LaneMask lanes, const Bucket::Kind& kind) {
    record.lanes = lanes;
    if (lanes != 0) add(kind, record);
  }

  void record_read() {
    if (cell_.read.same_instruction(own_)) {
      cell_.read.lanes |= own_.lanes;
      return;
    }
    Record displaced = std::exchange(cell_.read, own_);
    if (displaced.lanes != 0) displaced.lanes = thread_.unordered(displaced.stamp());
    if (displaced.lanes != 0 && !is_subsumed(displaced)) add(kPlainReads, {displaced});
  }

  // Whether the cell has reads by two workgroups of the launch, and those suffice.
  bool is_subsumed(const Record& read) const {
    if (!cell_.more || access_.region->kind == RegionKind::kShared) return false;
    const GroupId own = thread_.group().id;
    const ActivityId launch = registry()[own].activity;
    if (!two_readers_suffice(registry()[launch]) ||
        registry()[group_of(read.wave)].activity != launch)
      return false;
    const std::vector<KeptRecord>& others = bucket_of(cell_, kPlainReads).records;
    if (others.empty()) return false;
    const GroupId other = group_of(others.back().wave);
    return other != own && registry()[other].activity == launch;
  }

  void add(const Bucket::Kind& kind, const KeptRecord& record) {
    FENCELINE_DCHECK(record.lanes != 0);
    Bucket& bucket = bucket_of(cell_, kind);
    bucket.all_known_to = {};
    if (!bucket.records.empty()) {
      KeptRecord& last = bucket.records.back();
      if (last.wave == record.wave && last.time <= record.time &&
          (last.lanes & ~record.lanes) == 0) {
        last = record;
        return;
      }
      if (last.same_instruction(record)) {
        last.lanes |= record.lanes;
        return;
      }
    }
    if (bucket.records.size() >= bucket.tidy_at) tidy(bucket);
    bucket.records.push_back(record);
  }

  // Drops what a later access by the same lane subsumes, and what preceded this whole launch.
  void tidy(Bucket& bucket) const {
    std::ranges::sort(bucket.records, std::greater{},
                      [](const Record& record) { return record.time; });
    std::map<WaveId, LaneMask> later;
    for (Record& record : bucket.records) {
      LaneMask& covered = later[record.wave];
      const LaneMask lanes = record.lanes & ~covered;
      covered |= record.lanes;
      record.lanes =
          registry().unknown({lanes, record.wave, record.time}, thread_.group().start.before);
    }
    std::erase_if(bucket.records, [](const Record& record) { return record.lanes == 0; });
    bucket.tidy_at = std::max(Bucket::kUntidy, 2 * bucket.records.size());
  }

  const ReportRace& report_;
  const Access& access_;
  Thread thread_;
  Cell& cell_;
  uint64_t offset_;
  uint64_t size_;
  Record own_;
  bool raced_ = false;
};

}  // namespace

uint32_t Versions::note(const Access& write, uint64_t offset, uint64_t size) {
  ++latest_;
  if (size > kBytes) {
    if (!write.leaves_as_is(offset, size)) changed_in_.fill(latest_);
    return latest_;
  }
  for (uint64_t byte = offset; byte < offset + size; ++byte) {
    if (!write.leaves_as_is(byte, 1)) changed_in_[byte % kBytes] = latest_;
  }
  return latest_;
}

bool Versions::has_changed_since(uint32_t version, uint64_t offset, uint64_t size) const {
  for (uint64_t byte = offset; byte < offset + std::min(size, kBytes); ++byte) {
    if (changed_in_[byte % kBytes] > version) return true;
  }
  return false;
}

bool Cell::check(const Access& access, uint64_t offset, uint64_t size, const ReportRace& report) {
  CellCheck check(report, access, *this, offset, size);
  check.run();
  return check.raced();
}

void Cell::restore(const Record& record, bool writes) {
  if (writes) {
    *this = {};
    write = record;
  } else if (read.same_instruction(record)) {
    read.lanes |= record.lanes;
  } else {
    Record displaced = std::exchange(read, record);
    if (displaced.wave == record.wave && displaced.time <= record.time)
      displaced.lanes &= ~record.lanes;
    if (displaced.lanes == 0) return;
    Bucket& bucket = bucket_of(*this, kPlainReads);
    bucket.all_known_to = {};
    if (!bucket.records.empty() && bucket.records.back().same_instruction(displaced)) {
      bucket.records.back().lanes |= displaced.lanes;
    } else {
      bucket.records.push_back({displaced});
    }
  }
}

void Cell::list_unordered(Thread thread, std::vector<RacingAccess>& found) const {
  const auto look_at = [&](const Record& record, const Bucket::Kind& kind) {
    const LaneMask lanes = record.lanes == 0 || kind.atomic ? 0 : thread.unordered(record.stamp());
    if (lanes != 0) found.push_back(racing(record, lanes, kind));
  };
  look_at(write, kPlainWrites);
  look_at(read, kPlainReads);
  if (!more) return;
  for (const Bucket& bucket : more->buckets) {
    for (const Record& record : bucket.records) look_at(record, bucket.kind);
  }
}

}  // namespace fenceline
