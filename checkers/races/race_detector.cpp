#include "checkers/races/race_detector.h"

namespace fenceline {
namespace {

StridedAccess strided_of(const Access& access, ByteMask bytes) {
  const Stamp stamp = access.thread.stamp();
  return {bytes, stamp.lanes, stamp.wave, stamp.time, access.site, kLineShift, access.writes};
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

std::vector<RacingAccess> RaceDetector::unordered_accesses(const Region& region,
                                                           Thread thread) const {
  std::vector<RacingAccess> found;
  regions_[raw(region.id)].shadow.for_each_line([&](const Line& line) {
    if (found.size() < kMaxRacingRecords) line.list_unordered(thread, found);
  });
  return found;
}

}  // namespace fenceline
