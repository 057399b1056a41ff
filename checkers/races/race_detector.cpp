#include "checkers/races/race_detector.h"

namespace fenceline {
namespace {

StridedAccess strided_of(const Access& access, ByteMask bytes) {
  const Stamp stamp = access.thread.stamp();
  return {bytes, stamp.lanes, stamp.wave, stamp.time, access.site, kLineShift, access.writes};
}

// Whether each lane's bytes lie in a piece of their own, or in one that all read.
bool fits_strided(const WaveAccess& access) {
  const auto piece = static_cast<uint64_t>(access.stride == 0 ? kLineBytes : access.stride);
  return std::has_single_bit(piece) && piece <= kLineBytes &&
         access.first.offset % piece + access.first.size <= piece &&
         (access.stride != 0 || !access.first.writes);
}

bool has_one_clock(const WaveAccess& access) {
  const Thread first = access.first.thread;
  const std::vector<LaneMask>& with_states = first.group().with_states;
  if (with_states.empty() || with_states[first.index() / kWaveSize] == 0) return true;
  for (uint32_t i = 1; i < access.lanes; ++i) {
    if (Thread(first.group(), first.index() + i).clock().before != first.clock().before)
      return false;
  }
  return true;
}

// What the lanes from the `first` on do in its line, and how many of them that is.
std::pair<StridedAccess, uint32_t> part_in_line(const WaveAccess& access, uint32_t first) {
  const Access own = access.at(first);
  const uint64_t byte = own.offset % kLineBytes;
  StridedAccess part = strided_of(own, bytes_from(byte, own.size));
  if (access.stride == 0) {
    part.lanes *= first_lanes(access.lanes);
    return {part, access.lanes};
  }
  part.shift = std::countr_zero(static_cast<uint64_t>(access.stride));
  const uint32_t piece = byte >> part.shift;
  const uint32_t lanes =
      std::min<uint32_t>(access.lanes - first, (kLineBytes >> part.shift) - piece);
  part.lanes = std::rotr(part.lanes, static_cast<int>(piece));
  // Each round doubles the lanes that it has.
  for (uint32_t have = 1; have < lanes; have *= 2)
    part.bytes |= part.bytes << (std::min(have, lanes - have) << part.shift);
  return {part, lanes};
}

}  // namespace

void RaceDetector::create(const Region& region) {
  if (regions_.size() <= raw(region.id)) regions_.resize(raw(region.id) + 1);
  Watched& watched = regions_[raw(region.id)] = {Shadow(region.size)};
  if (region.kind == RegionKind::kShared) watched.interval.emplace(region.size);
}

void RaceDetector::destroy(const Region& region) { regions_[raw(region.id)] = {}; }

[[gnu::always_inline]] inline bool RaceDetector::precedes(const StridedAccess& strided,
                                                          ByteMask bytes, Thread thread) {
  if (group_of(strided.wave) != thread.group().id) {
    const TimeMap& clock = thread.clock().before;
    KnownWave& known = known_waves_[raw(strided.wave) % known_waves_.size()];
    if (known.wave == strided.wave && known.time >= strided.time && known.clock == clock) {
      FENCELINE_DCHECK(thread.group().registry.knows_wave(strided.wave, strided.time, clock));
      return true;
    }
    if (thread.group().registry.knows_wave(strided.wave, strided.time, clock)) {
      known = {clock, strided.wave, strided.time};
      return true;
    }
  }
  return thread.unordered({strided.lanes_of(bytes), strided.wave, strided.time}) == 0;
}

[[gnu::always_inline]] inline bool RaceDetector::check_line(Line& line, const Access& access,
                                                            uint64_t start, ByteMask bytes,
                                                            uint64_t scale) {
  const auto ordered = [&](const StridedAccess& strided, ByteMask both) {
    return precedes(strided, both, access.thread);
  };
  if (!access.atomic && line.try_strided(strided_of(access, bytes), access.thread.group(), ordered))
    return false;
  return check_cells(line, access, start, bytes, scale);
}

bool RaceDetector::check_cells(Line& line, const Access& access, uint64_t start, ByteMask bytes,
                               uint64_t scale) {
  bool raced = false;
  line.for_each_cell(bytes, [&](Cell& cell, uint64_t first, uint64_t width) {
    raced |= cell.check(access, start + first * scale, width * scale, report_);
  });
  if (access.writes && bytes == kWholeLine && !raced) line = Line(strided_of(access, bytes));
  return raced;
}

void RaceDetector::check_range(Shadow& shadow, const Access& access) {
  constexpr uint64_t kPageBytes = Shadow::kPageBytes;
  const uint64_t end = access.offset + access.size;
  for (uint64_t offset = access.offset, size = 0; offset < end; offset += size) {
    size = std::min(end - offset, kPageBytes - offset % kPageBytes);
    if (Line* page = size == kPageBytes ? shadow.whole_page_at(offset) : nullptr) {
      check_line(*page, access, offset, kWholeLine, kPageBytes / kLineBytes);
      continue;
    }
    bool raced = false;
    for_each_line_of(offset, size, [&](uint64_t start, ByteMask bytes) {
      raced |= check_line(shadow.line_at(start), access, start, bytes);
    });
    if (access.writes && size == kPageBytes && !raced)
      shadow.replace_page(offset, Line(strided_of(access, kWholeLine)));
  }
}

void RaceDetector::check_in_shadow(Watched& watched, const Access& first, Repeats repeats) {
  if (watched.interval) watched.interval->move_to(watched.shadow, first.thread.group());
  const uint64_t byte = first.offset % kLineBytes;
  if (repeats.count == 1 && first.size - 1 < kLineBytes - byte) {
    check_line(watched.shadow.line_at(first.offset), first, first.offset - byte,
               bytes_from(byte, first.size));
  } else {
    repeats.for_each(first, [&](const Access& access) { check_range(watched.shadow, access); });
  }
}

bool RaceDetector::precedes_lanes(const StridedAccess& earlier, ByteMask bytes,
                                  const StridedAccess& later, Thread thread) {
  if (earlier.wave != later.wave) return precedes(earlier, bytes, thread);
  if (earlier.shift == later.shift && earlier.lanes == later.lanes &&
      std::has_single_bit(later.lanes))
    return true;
  const Group& group = thread.group();
  const Stamp stamp{earlier.lanes_of(bytes), earlier.wave, earlier.time};
  return group.registry.missed_barrier(stamp, group.last_barrier) == 0 ||
         group.registry.unknown(stamp, thread.clock().before) == 0;
}

void RaceDetector::check(const WaveAccess& access) {
  const Thread thread = access.first.thread;
  Shadow& shadow = regions_[raw(access.first.region->id)].shadow;
  uint32_t next = 0;
  for (const bool fits = fits_strided(access) && has_one_clock(access);
       fits && next < access.lanes;) {
    const auto [part, lanes] = part_in_line(access, next);
    const auto ordered = [&](const StridedAccess& earlier, ByteMask both) {
      return precedes_lanes(earlier, both, part, thread);
    };
    if (!shadow.line_at(access.first.offset + access.stride * next)
             .try_lanes(part, thread.group(), ordered))
      break;
    next += lanes;
  }
  for (; next < access.lanes; ++next) check(access.at(next));
}

std::vector<RacingAccess> RaceDetector::writes_unknown_to(const TimeMap& known,
                                                          const Access& read) {
  std::vector<RacingAccess> found;
  for_each_line_of(read.offset, read.size, [&](uint64_t start, ByteMask bytes) {
    regions_[raw(read.region->id)].shadow.line_at(start).for_each_write(
        bytes, [&](const Record& write) {
          if (const LaneMask lanes = read.thread.group().registry.unknown(write.stamp(), known))
            found.push_back({{{write.wave, first_lane(lanes)}, write.site}, write.time, true});
        });
  });
  return found;
}

std::vector<RacingAccess> RaceDetector::unordered_accesses(const Region& region,
                                                           Thread thread) const {
  std::vector<RacingAccess> found;
  regions_[raw(region.id)].shadow.for_each_line([&](const Line& line) {
    if (found.size() < kMaxRacingRecords) line.list_unordered(thread, found);
  });
  return found;
}

}  // namespace fenceline
