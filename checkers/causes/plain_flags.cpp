#include "checkers/causes/plain_flags.h"

namespace fenceline {

bool is_packet(const RacingAccess& access, const RacingAccess& other, const SiteTable& sites) {
  const Site& site = sites[access.where.site];
  return site.nontemporal && (other.atomic || (!access.writes && site.polls));
}

bool is_put_to_flag(const Race& race, const SiteTable& sites) {
  const auto is = [&](const RacingAccess& put, const RacingAccess& wait) {
    return put.writes && sites[put.where.site].in_transfer && wait.atomic && !wait.writes;
  };
  return is(race.earlier, race.later) || is(race.later, race.earlier);
}

bool is_plain_flag(const Race& race, const SiteTable& sites) {
  const auto polls = [&](const RacingAccess& access) {
    // A workgroup that keeps step by barriers may share its loop's condition without an atomic.
    const Site& site = sites[access.where.site];
    const bool keeps_step =
        site.steers_barrier && race.earlier.where.thread.group() == race.later.where.thread.group();
    return !access.writes && !access.atomic && site.polls && !keeps_step;
  };
  const auto sends_packet = [&](const RacingAccess& store, const RacingAccess& poll) {
    return poll.atomic && !poll.writes && is_packet(store, poll, sites);
  };
  return polls(race.earlier) || polls(race.later) || sends_packet(race.earlier, race.later) ||
         sends_packet(race.later, race.earlier) || is_put_to_flag(race, sites);
}

const FindingKey* plain_flag_between(const Trace& trace, const RaceChecker& races,
                                     const Race& race) {
  const auto at = [&](const RacingAccess& access) {
    return trace.moment(access.where, access.time);
  };
  const auto same_launch = [&](const RacingAccess& a, const RacingAccess& b) {
    return trace.registry[at(a).group()].activity == trace.registry[at(b).group()].activity;
  };
  for (const auto& [key, flag] : races.races()) {
    if (&flag.race == &race || !is_plain_flag(flag.race, trace.sites)) continue;
    const RacingAccess& a = flag.race.earlier;
    const RacingAccess& b = flag.race.later;
    if ((same_launch(race.earlier, a) && same_launch(race.later, b)) ||
        (same_launch(race.earlier, b) && same_launch(race.later, a))) {
      return &key;
    }
  }
  return nullptr;
}

}  // namespace fenceline
