// Finds the earlier accesses with which an access races.
#pragma once

#include <optional>

#include "checkers/races/shadow/interval.h"

namespace fenceline {

// A record is dropped only when another that stays would race with everything that it would. So
// an access is reported if and only if it races with some earlier one, until a single byte has
// had more than kMaxRacingRecords racing accesses.
class RaceDetector {
 public:
  explicit RaceDetector(ReportRace report) : report_(std::move(report)) {}

  void create(const Region& region);
  void destroy(const Region& region);

  [[gnu::always_inline]] void check(const Access& first, Repeats repeats = {}) {
    Watched& watched = regions_[raw(first.region->id)];
    if (!watched.interval || !watched.interval->take(first, repeats))
      check_in_shadow(watched, first, repeats);
  }

  // In global memory.
  void check(const WaveAccess& access);

  // The accesses to the region that do not happen before `thread`. Atomic ones are left out: a
  // last signal that has been seen cannot happen before anything, yet it is over.
  std::vector<RacingAccess> unordered_accesses(const Region& region, Thread thread) const;
  // The writes to the bytes that a read has just been checked for, which `known` does not cover.
  std::vector<RacingAccess> writes_unknown_to(const TimeMap& known, const Access& read);

 private:
  struct Watched {
    Shadow shadow;
    std::optional<Interval> interval;  // For LDS.
  };
  // A clock that covers all that a wavefront did up to a time.
  struct KnownWave {
    TimeMap clock;
    WaveId wave{};
    Time time = 0;
  };

  void check_in_shadow(Watched& watched, const Access& first, Repeats repeats);
  void check_range(Shadow& shadow, const Access& access);
  // These two return whether the access raced. Each byte of the line stands for `scale` bytes.
  bool check_line(Line& line, const Access& access, uint64_t start, ByteMask bytes,
                  uint64_t scale = 1);
  bool check_cells(Line& line, const Access& access, uint64_t start, ByteMask bytes,
                   uint64_t scale);
  bool precedes(const StridedAccess& strided, ByteMask bytes, Thread thread);
  // `thread` is any of the lanes, which all have one clock.
  bool precedes_lanes(const StridedAccess& earlier, ByteMask bytes, const StridedAccess& later,
                      Thread thread);

  ReportRace report_;
  std::vector<Watched> regions_;
  std::array<KnownWave, 61> known_waves_;  // By wavefront, modulo a prime.
};

}  // namespace fenceline
