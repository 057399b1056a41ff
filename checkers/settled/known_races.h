// Tells whether one more race between two uses could add anything to its finding but bytes and a
// count, and adds those.
#pragma once

#include "checkers/hardware/judge.h"
#include "checkers/races/races.h"
#include "checkers/settled/marks.h"

namespace fenceline {

class KnownRaces {
 public:
  // All that makes a difference to a finding, as far as marks can tell.
  struct Kind {
    bool operator==(const Kind&) const = default;

    SiteUse earlier;
    SiteUse later;
    Scope reach;  // At most a GPU's.
    bool stores_equal;
  };

  // `on_race` is told of each region in which it notes one.
  KnownRaces(Findings& findings, RaceChecker& races, const HardwareJudge* judge,
             std::function<void(const Region&)> on_race)
      : findings_(findings), races_(races), judge_(judge), on_race_(std::move(on_race)) {}

  // Returns whether the kind is known. The bytes are kept even if the checkers see the race too,
  // since they may have let another access stand for the earlier one.
  [[gnu::always_inline]] bool note(const Kind& kind, const Region& region, uint64_t offset,
                                   uint64_t size, uint32_t times) {
    Pair& pair = pair_of(kind);
    if (pair.region != RegionKey(region)) enter(pair, kind, region);
    pair.tally->bytes.add(offset, size);
    const bool is_known = (pair.known & bit_of(kind)) != 0;
    pair.tally->count += is_known ? times : 0;
    return is_known;
  }
  // The checkers have just seen one, and all that came before it.
  void learn(const Kind& kind);
  // They will see one in a rerun. Returns false if that has been of no use before.
  bool expect(const Kind& kind);
  // Once the run has ended.
  void add_to_findings();

 private:
  struct Tally {
    ByteSpan bytes;
    uint64_t count = 0;
  };
  struct Pair {
    SiteUse earlier;
    uint8_t known = 0;  // These two have a bit for each kind.
    uint8_t seen = 0;
    std::optional<RegionKey> region;  // The latest.
    Tally* tally = nullptr;
  };

  // Those that come lower say less.
  static uint8_t bit_of(const Kind& kind) {
    return 1U << (2 * raw(kind.reach) - (kind.stores_equal ? 2 : 1));
  }
  [[gnu::always_inline]] Pair& pair_of(const Kind& kind) {
    if (raw(kind.later) < pairs_.size()) {
      for (Pair& pair : pairs_[raw(kind.later)]) {
        if (pair.earlier == kind.earlier) return pair;
      }
    }
    return add_pair(kind);
  }
  Pair& add_pair(const Kind& kind);
  void enter(Pair& pair, Kind kind, const Region& region);

  Findings& findings_;
  RaceChecker& races_;
  const HardwareJudge* judge_;
  std::function<void(const Region&)> on_race_;
  std::vector<std::vector<Pair>> pairs_;  // By the later use.
  std::map<std::tuple<SiteId, SiteId, RegionKey>, Tally> tallies_;
};

}  // namespace fenceline
