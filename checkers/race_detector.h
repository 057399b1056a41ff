// Finds the earlier accesses with which an access races.
#pragma once

#include <functional>

#include "checkers/shadow.h"
#include "sim/model/events.h"

namespace fenceline {

// One side of a race.
struct RacingAccess {
  ThreadAt where;
  Time time = 0;
  bool writes = false;
  bool atomic = false;
};

struct Race {
  RacingAccess earlier;
  RacingAccess later;
  uint64_t offset = 0;  // The bytes that both touch, or some of them.
  uint64_t size = 0;
};

// A record is dropped only when another that stays would race with everything that it would. So
// an access is reported if and only if it races with some earlier one, until a single byte has
// had more than kMaxRacingRecords racing accesses.
class RaceDetector {
 public:
  static constexpr size_t kMaxRacingRecords = 64;

  using Report = std::function<void(const Access& access, const Race& race)>;

  explicit RaceDetector(Report report) : report_(std::move(report)) {}

  void create(const Region& region);
  void destroy(const Region& region);
  void check(const Access& access);

  // The accesses to the region that do not happen before `thread`. Atomic ones are left out: a
  // last signal that has been seen cannot happen before anything, yet it is over.
  std::vector<RacingAccess> unordered_accesses(const Region& region, Thread thread);

 private:
  class Check;

  Report report_;
  std::vector<Shadow> shadows_;  // By region.
};

}  // namespace fenceline
