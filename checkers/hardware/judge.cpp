#include "checkers/hardware/judge.h"

#include "checkers/races/weak_accesses.h"

namespace fenceline {
namespace {

constexpr size_t kMostUnordered = 1024;
constexpr size_t kCrowd = 16;

// Whether the write leaves those bytes of the line as they are.
bool leaves_as_is(const Access& write, uint64_t line, LineBytes bytes) {
  if (!write.writes || !write.data) return false;
  const uint64_t start = write.region->origin() + write.offset;
  const auto* now = std::bit_cast<const char*>(write.region->base + write.offset);
  for (uint64_t i = std::max(start, line * kCacheLineBytes) - start;
       i < write.size && (start + i) / kCacheLineBytes == line; ++i) {
    if ((bytes >> (start + i) % kCacheLineBytes & 1) != 0 &&
        static_cast<const char*>(write.data)[i] != now[i])
      return false;
  }
  return true;
}

Touch touch_of(const RacingAccess& access) {
  const ThreadId thread = access.where.thread;
  const Stamp stamp{lane_bit(thread.lane), thread.wave, access.time};
  return {.issued = std::make_shared<Issued>(Issued{stamp, access.where.site, access.time}),
          .lanes = stamp.lanes,
          .writes = access.writes};
}

}  // namespace

bool HardwareJudge::is_formal_race(const Touch& earlier, const Touch& later, Thread thread) const {
  const LaneMask lanes = thread.unordered(earlier.stamp());
  if (lanes == 0) return false;
  const Scope scope =
      std::min(sites_[earlier.issued->site].scope, sites_[later.issued->site].scope);
  return !rules_.are_atomics(earlier.party(), later.party()) ||
         distance(registry_.place_of({earlier.stamp().wave, first_lane(lanes)}), thread.place()) >
             scope;
}

bool HardwareJudge::can_fail(SiteId first, SiteId second) const {
  const auto known = races_judged_.find({first, second});
  return known != races_judged_.end() &&
         known->second.ruling.result() == HardwareVerdict::Result::kCanFail;
}

void HardwareJudge::note(Outcomes& outcomes, const Pair& pair, const Ruling& ruling) {
  const Issued& first = *pair.first.issued;
  const Issued& second = *pair.second.issued;
  const auto [known, is_new] = outcomes.try_emplace({first.site, second.site});
  Outcome& outcome = known->second;
  if (!is_new && ruling.result() <= outcome.ruling.result()) {
    outcome.ruling.assumptions |= ruling.assumptions;
    return;
  }
  outcome = {ruling, pair.first.writes, pair.second.writes, std::nullopt, pair.reported};
  // Schedules show what comes of two that are unordered, and only in ways that are possible.
  if (ruling.result() == HardwareVerdict::Result::kCanFail && !pair.second.writes &&
      ruling.reason != HardwareVerdict::Reason::kUnordered)
    outcome.stale = {first.site, second.site, raw(second.stamp.wave), second.stamp.time};
}

Ruling HardwareJudge::judge(Watched& watched, const Pair& pair, bool stores_equal) {
  const Ruling ruling =
      rules_.judge(pair.first.party(), pair.second.party(), watched.region, stores_equal);
  const auto add_to = [&](std::vector<Pair>& list) {
    const bool is_new = list.empty() || list.back().first.issued != pair.first.issued ||
                        list.back().second.issued != pair.second.issued ||
                        list.back().line != pair.line;
    if (is_new) list.push_back(pair);
    return is_new;
  };
  const auto cannot_wait = [&](const Touch& one) {
    return two_readers_suffice(registry_.activity_of(one.party().group()));
  };
  if (ruling.holds() && ruling.needs_cold && add_to(watched.cold)) ++kept_;
  if (ruling.reason != HardwareVerdict::Reason::kUnordered) {
    note(races_judged_, pair, ruling);
  } else if (cannot_wait(pair.first) && cannot_wait(pair.second)) {
    offer_as_example(pair, watched.region);
    note(races_judged_, pair, ruling);
  } else {
    if (unordered_.size() == kMostUnordered) settle_unordered();
    if (add_to(unordered_)) offer_as_example(pair, watched.region);
  }
  return ruling;
}

// What would mend an instance that holds does nothing for this one.
void HardwareJudge::offer_as_example(const Pair& pair, const Region& region) const {
  const SiteId first = pair.first.issued->site;
  const SiteId second = pair.second.issued->site;
  const auto has_held = [&](SiteId a, SiteId b) {
    const auto known = races_judged_.find({a, b});
    return known != races_judged_.end() && known->second.ruling.holds();
  };
  if (pair.first.issued->has_passed_wait || !(has_held(first, second) || has_held(second, first)))
    return;
  for (const Race& race : races_) {
    if (race.earlier.where.site == first &&
        race.earlier.where.thread.wave == pair.first.stamp().wave)
      return on_worse_instance(region, race);
  }
}

void HardwareJudge::settle_unordered() {
  using enum HardwareVerdict::Reason;
  for (const Pair& pair : std::exchange(unordered_, {})) {
    const bool has_run_ahead =
        pair.first.issued->has_passed_wait || pair.second.issued->has_passed_wait;
    note(races_judged_, pair, {has_run_ahead ? kLockstep : kUnordered});
  }
}

bool HardwareJudge::is_overwritten(SiteId earlier) const {
  return std::ranges::any_of(races_, [&](const Race& race) {
    return race.earlier.where.site == earlier && race.earlier.is_overwritten;
  });
}

void HardwareJudge::judge_line(Watched& watched, uint64_t index, const Touch& own,
                               const Access& access) {
  CacheLine& line = watched.lines[index];
  const std::pair reported{races_.front().earlier.where.site, access.site};
  // Another site has yet to be judged against it, but one touch of a crowd will do for that.
  const bool is_crowded = line.writes.all.size() + line.reads.all.size() > kCrowd;
  kept_sites_.clear();
  const auto is_spare = [&](SiteId site) {
    if (!is_crowded) return false;
    if (std::ranges::count(kept_sites_, site) != 0) return true;
    kept_sites_.push_back(site);
    return false;
  };
  // Returns whether it can be forgotten once this access is a plain write.
  const auto look_at = [&](const Touch& earlier) {
    if (!is_formal_race(earlier, own, access.thread)) return true;
    if (can_fail(earlier.issued->site, access.site)) return is_spare(earlier.issued->site);
    Pair pair{earlier, own, reported, index};
    const LineBytes both = earlier.bytes & own.bytes;
    pair.first.has_been_read = !access.atomic && !sites_[access.site].ends_poll && earlier.writes &&
                               both >> first_byte(both) >> earlier.size == 0 &&
                               views_.has_been_read(index * kCacheLineBytes + first_byte(both),
                                                    earlier.stamp(), *own.issued);
    const Ruling ruling = judge(watched, pair,
                                earlier.writes && leaves_as_is(access, index, earlier.bytes) &&
                                    !is_overwritten(earlier.issued->site));
    if (!ruling.holds()) return false;
    if (!ruling.is_flag && line.has_lost_some)
      note(races_judged_, pair, {HardwareVerdict::Reason::kTooLong});
    if (ruling.is_flag && !access.writes && !is_atomic(sites_[earlier.issued->site].op))
      views_.learn(access, *earlier.issued);
    return !ruling.is_flag;
  };
  const bool is_plain_write = access.writes && !access.atomic;
  for (Touches* earlier : {&line.writes, &line.reads}) {
    if (earlier == &line.reads && !access.writes) break;
    effort_ += earlier->all.size();
    earlier->drop(own.bytes, [&](const Touch& one) { return look_at(one) && is_plain_write; });
    if (is_plain_write) line.has_lost_some |= earlier->thin_out();
  }
}

// Its shadow has only what kernels do.
void HardwareJudge::judge_outside_kernels(Watched& watched, const Touch& own,
                                          const Access& access) {
  for (const Race& race : races_) {
    const SiteId first = race.earlier.where.site;
    if (is_in_kernel(race.earlier.where.thread.wave) || can_fail(first, access.site)) continue;
    const uint64_t line = (access.region->origin() + race.offset) / kCacheLineBytes;
    judge(watched, {touch_of(race.earlier), own, {first, access.site}, line},
          stores_equal_value(access, race));
  }
}

void HardwareJudge::record(CacheLine& line, const Touch& own, const Access& access) {
  constexpr size_t kLookBack = 8;
  (access.writes ? line.writes : line.reads).add(own);
  if (!rules_.may_cache(own.party(), *access.region)) return;
  const TimelineId stream = access.thread.group().timeline;
  auto cachers =
      std::ranges::find_if(line.cachers, [&](const auto& one) { return one.first == stream; });
  if (cachers == line.cachers.end()) cachers = line.cachers.insert(cachers, {stream, {}});
  std::vector<Touch>& all = cachers->second;
  if (std::ranges::count(std::span(all).last(std::min(all.size(), kLookBack)), own.issued,
                         &Touch::issued) != 0)
    return;
  all.push_back(own);
  ++kept_;
}

void HardwareJudge::visit_line(Watched& watched, uint64_t index, const Touch& own,
                               const Access& access) {
  const bool in_kernel = is_in_kernel(access.thread.id().wave);
  if (!in_kernel && !watched.lines.contains(index)) return;
  CacheLine& line = watched.lines[index];
  if (!races_.empty()) {
    judge_line(watched, index, own, access);
  } else if (access.writes && !access.atomic) {
    for (Touches* earlier : {&line.writes, &line.reads}) {
      effort_ += earlier->all.size();
      earlier->drop(own.bytes, [](const Touch& /*one*/) { return true; });
    }
  }
  if (in_kernel) record(line, own, access);
}

void HardwareJudge::on_access(const Access& access) {
  const bool matters = is_in_kernel(access.thread.id().wave) || access.atomic || !races_.empty();
  if (has_given_up() || (!matters && !(access.writes && regions_.contains(access.region->id))))
    return races_.clear();
  const auto [known, is_new] = regions_.try_emplace(access.region->id);
  Watched& watched = known->second;
  if (is_new) watched.region = *access.region;
  const uint64_t address = access.region->origin() + access.offset;
  Touch own{.issued = matters ? views_.begin(access) : nullptr,
            .lanes = access.thread.stamp().lanes,
            .size = static_cast<uint32_t>(std::min<uint64_t>(access.size, UINT32_MAX)),
            .writes = access.writes,
            .is_aligned = address % std::bit_ceil(std::min<uint64_t>(access.size, 16)) == 0};
  if (sites_[access.site].is_voted_on) packets_.poll(access);
  judge_outside_kernels(watched, own, access);
  for_each_cache_line(address, access.size, [&](uint64_t index, LineBytes bytes) {
    own.bytes = bytes;
    visit_line(watched, index, own, access);
  });
  if (access.atomic) views_.finish(access);
  races_.clear();
}

void HardwareJudge::on_host_atomic(const Access& access) {
  views_.begin(access);
  views_.finish(access);
}

// An access that nothing orders might have come first, even if it has come later in this run.
void HardwareJudge::settle_cold(Watched& watched) {
  const auto activity_of = [&](const Touch& one) -> const Activity& {
    return registry_.activity_of(one.party().group());
  };
  for (const Pair& pair : std::exchange(watched.cold, {})) {
    const Issued& read = *pair.second.issued;
    const Activity& reader = activity_of(pair.second);
    for (const auto& [stream, cachers] : watched.lines[pair.line].cachers) {
      if (has_given_up() || activity_of(cachers.front()).device != reader.device) continue;
      auto one = std::ranges::partition_point(cachers, [&](const Touch& cacher) {
        return registry_.knows_finished(cacher.party().group(), read.view->fresh.done);
      });
      for (; one != cachers.end() && !can_fail(pair.first.issued->site, read.site);
           ++one, ++effort_) {
        if (stream == reader.timeline && &activity_of(*one) != &reader) break;
        note(races_judged_, pair,
             rules_.judge_copy(one->party(), pair.first.party(), read, watched.region));
      }
    }
  }
}

void HardwareJudge::forget(const Region& region) {
  if (auto watched = regions_.extract(region.id)) settle_cold(watched.mapped());
}

void HardwareJudge::on_region_destroyed(const Region& region, const Thread* by) {
  if (by && !races_.empty()) {
    const Touch freeing{.issued = std::make_shared<Issued>(Issued{.site = region.freed_at}),
                        .writes = true};
    const std::shared_ptr<const View> view = views_.view_of(*by);
    const auto look_at = [&](const Touch& one) {
      note(frees_judged_, {one, freeing, {races_.front().earlier.where.site, region.freed_at}},
           rules_.judge_free(one.party(), *view, region));
    };
    for (const Race& race : races_) {
      if (!is_in_kernel(race.earlier.where.thread.wave)) look_at(touch_of(race.earlier));
    }
    for (const auto& [index, line] : regions_[region.id].lines) {
      for (const Touches* earlier : {&line.writes, &line.reads}) {
        for (const Touch& one : earlier->all) {
          if (!is_atomic(sites_[one.issued->site].op) && by->unordered(one.stamp()) != 0)
            look_at(one);
        }
      }
    }
  }
  races_.clear();
  forget(region);
}

void HardwareJudge::on_stray_access(const StrayAccess& access) {
  has_used_freed_ |= access.why == StrayAccess::Why::kFreed;
}

void HardwareJudge::on_run_ended() {
  settle_unordered();
  for (auto& [id, watched] : regions_) settle_cold(watched);
  for (auto& [sites, outcome] : races_judged_) {
    if (outcome.ruling.holds() && outcome.ruling.is_flag &&
        packets_.is_too_wide(outcome.first_writes ? sites.second : sites.first))
      outcome.ruling = {HardwareVerdict::Reason::kTorn};
  }
  // Such a finding may be one with an access that has really come after the free.
  if (has_used_freed_) frees_judged_.clear();
}

}  // namespace fenceline
