#include "checkers/settled/known_races.h"

namespace fenceline {

KnownRaces::Pair& KnownRaces::add_pair(const Kind& kind) {
  pairs_.resize(std::max<size_t>(pairs_.size(), raw(kind.later) + 1));
  return pairs_[raw(kind.later)].emplace_back(kind.earlier);
}

void KnownRaces::enter(Pair& pair, Kind kind, const Region& region) {
  pair.region = RegionKey(region);
  pair.tally = &tallies_[{site_of(kind.earlier), site_of(kind.later), RegionKey(region)}];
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
  std::map<std::pair<SiteId, SiteId>, uint64_t> counts;
  for (const auto& [key, tally] : tallies_) {
    const auto& [earlier, later, region] = key;
    ReportedRace* reported = races_.race_between(earlier, later);
    if (!reported) reported = races_.race_between(later, earlier);
    if (!reported) continue;
    reported->spans[region].add(tally.bytes.first, tally.bytes.end - tally.bytes.first);
    counts[{earlier, later}] += tally.count;
  }
  for (const auto& [sites, count] : counts) {
    if (Finding* finding = findings_.find(fenceline::Kind::kRace, sites.first, sites.second))
      finding->count += count;
  }
}

}  // namespace fenceline
