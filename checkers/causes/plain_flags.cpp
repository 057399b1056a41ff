#include "checkers/causes/plain_flags.h"

#include <fmt/core.h>

#include "checkers/causes/conclusion.h"

namespace fenceline {
namespace {

const RacingAccess* plain_unlock_in(const Trace& trace, const ReportedRace& reported) {
  if (reported.changes_nothing) return nullptr;  // An unlock changes the word.
  const Race& race = reported.race;
  for (const RacingAccess* store : {&race.earlier, &race.later}) {
    const auto own = trace.steps_by_group.find(store->where.thread.group());
    if (!store->writes || store->atomic || own == trace.steps_by_group.end()) continue;
    const Moment unlock = trace.moment(store->where, store->time);
    const auto has_locked = [&](uint32_t index) {
      const Step& step = trace.steps[index];
      return step.address == reported.region.origin() + race.offset && takes_lock(trace, step) &&
             trace.happens_before(step, unlock);
    };
    if (std::ranges::any_of(own->second, has_locked)) return store;
  }
  return nullptr;
}

}  // namespace

bool takes_lock(const Trace& trace, const Step& step) {
  const Site& site = trace.sites[step.where.site];
  return step.signals() && site.role == ReadRole::kPoll &&
         (site.op == Op::kCas || (site.op == Op::kRmw && site.rmw == Rmw::kExchange)) &&
         step.atomic->value_read != step.atomic->value_written;
}

bool diagnose_plain_unlock(const Findings& findings, const Trace& trace,
                           const ReportedRace& reported, Finding& finding) {
  const RacingAccess* unlock = plain_unlock_in(trace, reported);
  if (!unlock) return false;
  const SiteId site = unlock->where.site;
  Conclusion conclusion(findings, reported.race, finding);
  conclusion.add_fault(site, site);
  conclusion.draw(
      {causes::kPlainFlag, "a lock is released without an atomic"},
      fmt::format("make the store at {} an atomic one that releases", findings.line_of(site)));
  return true;
}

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
    if (&flag.race == &race ||
        !(is_plain_flag(flag.race, trace.sites) || plain_unlock_in(trace, flag)))
      continue;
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
