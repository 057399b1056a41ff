#include "checkers/settled/known_races.h"

namespace fenceline {

KnownRaces::Pair& KnownRaces::add_pair(const Kind& kind) {
  pairs_.resize(std::max<size_t>(pairs_.size(), raw(kind.later) + 1));
  return pairs_[raw(kind.later)].emplace_back(kind.earlier);
}

void KnownRaces::enter(Pair& pair, Kind kind, const Region& region) {
  pair.region = RegionKey(region);
  pair.span = &spans_[{site_of(kind.earlier), site_of(kind.later), RegionKey(region)}];
  on_race_(region);
}

void KnownRaces::learn(const Kind& kind) {
  Pair& pair = pair_of(kind);
  const uint8_t bit = bit_of(kind);
  pair.seen |= bit;
  const ReportedRace* reported = races_.race_between(site_of(kind.earlier), site_of(kind.later));
  if (!reported || races_.would_show(*reported, kind.reach) ||
      (reported->equal_values && !kind.stores_equal))
    return;
  // Equal stores always hold, and two instructions of one wavefront are always left to lockstep.
  if (kind.stores_equal) {
    pair.known |= bit;
  } else if ((kind.reach == Scope::kWavefront && kind.earlier != kind.later) || !judge_ ||
             judge_->can_fail(site_of(kind.earlier), site_of(kind.later))) {
    pair.known |= 2 * bit - 1;
  }
}

bool KnownRaces::expect(const Kind& kind) {
  Pair& pair = pair_of(kind);
  pair.known |= bit_of(kind);
  return (pair.seen & bit_of(kind)) == 0;
}

void KnownRaces::add_to_findings() {
  for (const auto& [key, span] : spans_) {
    const auto& [earlier, later, region] = key;
    if (ReportedRace* reported = races_.race_between(earlier, later))
      reported->spans[region].add(span.first, span.end - span.first);
  }
  for (uint32_t later = 0; later < pairs_.size(); ++later) {
    for (const Pair& pair : pairs_[later]) {
      if (Finding* finding = findings_.find(fenceline::Kind::kRace, site_of(pair.earlier),
                                            site_of(SiteUse{later})))
        finding->count += pair.count;
    }
  }
}

}  // namespace fenceline
