#include "checkers/settled/settled_races.h"

namespace fenceline {
namespace {

using Accesses = std::span<const SettledAccess>;

Accesses of_first_lane(Accesses all) {
  return {all.begin(), std::ranges::find_if(all, [&](const SettledAccess& one) {
            return one.lane != all.front().lane;
          })};
}

// How many lanes in a row, from the first, make just the accesses that it makes.
uint32_t count_alike(Accesses all, size_t size) {
  const auto is_alike = [](const SettledAccess& a, const SettledAccess& b) {
    return a.offset == b.offset && a.site == b.site && a.size == b.size &&
           a.leaves_as_is == b.leaves_as_is;
  };
  uint32_t lanes = 1;
  while (lanes * size < all.size() && is_alike(all.front(), all[lanes * size]) &&
         std::ranges::equal(all.first(size), of_first_lane(all.subspan(lanes * size)), is_alike))
    ++lanes;
  return lanes;
}

}  // namespace

SettledRaces::SettledRaces(Findings& findings, RaceChecker& races, const HardwareJudge* judge,
                           const ScreenOptions& options, Calls calls)
    : sites_(findings.sites),
      known_(findings, races, judge, calls.on_race),
      calls_(std::move(calls)),
      may_pass_(options.settles_races),
      // An access costs the checkers that much more in a run that has races.
      least_work_(options.least_work / 8) {
  for (const Pin& pin : options.pins) pinned_[pin.first] = pin.last;
}

void SettledRaces::enter(Group& group) {
  stretch_ = Stretch(group);
  const Activity& launch = group.registry[stretch_.launch];
  leaves_marks_ = two_readers_suffice(launch);
  if (leaves_marks_ && launch.grid.volume() * group.size >= least_work_) least_work_ = 0;
}

// The judge learns from polls, and a read that is made early races with more.
void SettledRaces::add_uses() {
  while (uses_.size() < 2 * sites_.size()) {
    const SiteId id = site_of(SiteUse{static_cast<uint32_t>(uses_.size())});
    const Site& site = sites_[id];
    uses_.push_back({site.op == Op::kAccess && !site.ends_poll && !site.is_voted_on &&
                         !site.reading.is_early() && id != kNoSite && id < Marks::kSeveralSites,
                     site.redundant});
  }
}

[[gnu::always_inline]] inline SettledRaces::Watched& SettledRaces::watched_of(
    const Region& region) {
  if (regions_.size() <= raw(region.id)) regions_.resize(raw(region.id) + 1);
  return regions_[raw(region.id)];
}

template <class Visit>
void SettledRaces::for_each_page(const Access& access, const Visit& visit) {
  MarkedPages& pages = watched_of(*access.region).pages;
  for (uint64_t start = access.offset - access.offset % kPageBytes;
       start < access.offset + access.size; start += kPageBytes) {
    Page* page = pages.find(start);
    visit(page ? *page : pages.add(start, accesses_), start);
  }
}

void SettledRaces::pin(const Page& page) {
  constexpr size_t kMostPins = 256;
  needed_[page.first_access] = accesses_;
  if (!pinned_.empty() || needed_.size() > kMostPins) calls_.on_doubt();
}

std::vector<Pin> SettledRaces::pins_needed() const {
  std::vector<Pin> pins;
  for (const auto& [first, last] : needed_) pins.push_back({first, last});
  return pins;
}

// The judge's verdicts depend on what else is in a cache line.
void SettledRaces::note_unmarked(const Access& access) {
  const uint64_t begin = access.offset - std::min(access.offset, kCacheLineBytes);
  const uint64_t end = access.offset + access.size + kCacheLineBytes;
  Watched& watched = watched_of(*access.region);
  watched.unmarked.add(access.thread, begin, end);
  watched.pages.for_each_broken(begin, end, access.thread, [this](const Page& page) { pin(page); });
}

bool SettledRaces::wants(const Access& access, Page& page, uint64_t start) {
  if (!may_pass_ || accesses_ < least_work_) return true;
  const bool is_needed = page.has_lost_marks ||
                         !watched_of(*access.region)
                              .unmarked.precede(access.thread.group(), start, start + kPageBytes);
  if (!page.is_whole_for(access.thread)) {
    if (is_needed) pin(page);
    return false;
  }
  const auto pinned = pinned_.find(page.first_access);
  if (is_needed || (pinned != pinned_.end() && accesses_ <= pinned->second)) return true;
  uint8_t& pages_left = uses_[raw(use_of(access.site, access.writes))].pages_left;
  if (page.allowance == 0 && pages_left != 0 && !std::exchange(page.has_had_allowance, true)) {
    --pages_left;
    page.allowance = kAccessesForPage;
  }
  if (page.allowance == 0) return false;
  --page.allowance;
  return true;
}

[[gnu::always_inline]] inline bool SettledRaces::note_race(const Part& part,
                                                           const Marks::Conflict& conflict) {
  const SiteUse earlier = conflict.use;
  const Reach reach = conflict.reach;
  if (reach == Reach::kUnsure) return false;
  has_raced_in_wave_ |= reach == Reach::kWavefront;
  const KnownRaces::Kind kind{earlier, part.use, std::min(static_cast<Scope>(reach), Scope::kAgent),
                              part.leaves_as_is && is_write(earlier) && !conflict.is_overwritten};
  // As in RaceChecker::report.
  if (kind.stores_equal && uses_[raw(part.use)].is_redundant &&
      part.region.kind == RegionKind::kShared)
    return true;
  const uint64_t start = part.offset - part.offset % kPageBytes;
  if (known_.note(kind, part.region, start + conflict.offset, conflict.size, part.times)) [[likely]]
    return true;
  add_new_kind(kind);
  return false;
}

void SettledRaces::add_new_kind(KnownRaces::Kind kind) {
  if (std::ranges::count(new_kinds_, kind) == 0) new_kinds_.push_back(kind);
}

template <bool kWrites>
[[gnu::always_inline]] inline bool SettledRaces::mark(const Stretch& stretch, ThreadId by,
                                                      const Part& part, Page& page) {
  bool is_known = true;
  const auto report = [&](const Marks::Conflict& conflict)
                          __attribute__((always_inline)) { is_known &= note_race(part, conflict); };
  if (page.marks.add<kWrites>({stretch, by, part.use, part.leaves_as_is}, part.offset % kPageBytes,
                              part.size, report)) [[likely]]
    return is_known;
  page.has_lost_marks = true;
  return false;
}

// Returns false if it is too late for that.
bool SettledRaces::hand_over(const Access& access) {
  bool is_in_time = true;
  for_each_page(access, [&](const Page& page, uint64_t /*start*/) {
    is_in_time &= page.is_whole_for(access.thread);
  });
  // Where one kind is new, more are likely to follow.
  if (!new_kinds_.empty()) uses_[raw(use_of(access.site, access.writes))].pages_left = kPagesForUse;
  for_each_page(access, [&](Page& page, uint64_t /*start*/) {
    if (is_in_time) {
      page.allowance = kAccessesForPage;
    } else {
      pin(page);
    }
  });
  if (is_in_time) return true;
  for (const KnownRaces::Kind& kind : std::exchange(new_kinds_, {})) {
    if (!known_.expect(kind)) calls_.on_doubt();
  }
  return false;
}

bool SettledRaces::mark_each_page(const Access& access, bool leaves_as_is, uint32_t times) {
  bool is_known = true;
  for_each_page(access, [&](Page& page, uint64_t start) {
    const uint64_t first = std::max(access.offset, start);
    const Part part{*access.region,
                    first,
                    std::min(access.offset + access.size, start + kPageBytes) - first,
                    use_of(access.site, access.writes),
                    leaves_as_is,
                    times};
    is_known &= access.writes ? mark<true>(stretch_, access.thread.id(), part, page)
                              : mark<false>(stretch_, access.thread.id(), part, page);
  });
  return is_known;
}

// What the checkers know of a page that is not whole is out of date.
Access SettledRaces::trimmed(const Access& access) {
  if (access.offset % kPageBytes + access.size <= kPageBytes) return access;
  ByteSpan whole;
  for_each_page(access, [&](const Page& page, uint64_t start) {
    if (page.is_whole_for(access.thread)) whole.add(start, kPageBytes);
  });
  Access part = access;
  part.offset = std::max(access.offset, whole.first);
  part.size = std::min(access.offset + access.size, whole.end) - part.offset;
  if (part.data)
    part.data = static_cast<const std::byte*>(part.data) + (part.offset - access.offset);
  return part;
}

std::optional<Access> SettledRaces::part_to_check(const Access& access) {
  ++accesses_;
  Group& group = access.thread.group();
  if (group.id != stretch_.id || group.now != stretch_.now) enter(group);
  const SiteUse use = use_of(access.site, access.writes);
  if (raw(use) >= uses_.size()) add_uses();
  if (!leaves_marks_ || !uses_[raw(use)].leaves_marks) {
    note_unmarked(access);
    return access;
  }
  bool is_wanted = false;
  for_each_page(access, [&](Page& page, uint64_t start) {
    is_wanted |= page.passing != stretch_.launch && wants(access, page, start);
  });
  const bool is_known =
      mark_each_page(access, access.leaves_as_is(access.offset, access.size), is_wanted ? 0 : 1);
  if (is_known ? is_wanted : hand_over(access)) return trimmed(access);
  MarkedPages& pages = watched_of(*access.region).pages;
  ByteSpan window;
  for_each_page(access, [&](const Page& page, uint64_t start) {
    if (page.passing != stretch_.launch) pages.pass_over(start, group);
    window.add(start, kPageBytes);
  });
  window = pages.passed_around(window, stretch_.launch);
  calls_.on_settled(access, window.first, window.end);
  return std::nullopt;
}

void SettledRaces::mark_all(const SettledBatch& batch) {
  struct Latest {
    const Region* region = nullptr;
    uint64_t start = 0;
    Page* page = nullptr;
  };
  // Copies can stay in registers.
  const Stretch stretch = stretch_;
  const WaveId wave = batch.first_lane.id().wave;
  std::array<Latest, 8> pages;  // By site, modulo that.
  uint32_t times = 1;
  for (Accesses left = batch.accesses; !left.empty();) {
    const Accesses lane = of_first_lane(left);
    has_raced_in_wave_ = false;
    accesses_ += lane.size() * (times - 1);
    for (const SettledAccess& one : lane) {
      ++accesses_;
      Latest& latest = pages[raw(one.site) % pages.size()];
      const uint64_t start = one.offset - one.offset % kPageBytes;
      if (latest.region != one.region || latest.start != start)
        latest = {one.region, start, regions_[raw(one.region->id)].pages.find(start)};
      const Part part{*one.region,      one.offset, one.size, use_of(one.site, one.writes),
                      one.leaves_as_is, times};
      bool is_known = false;
      if (one.offset + one.size > start + kPageBytes) [[unlikely]] {
        is_known = mark_each_page(batch.access_of(one), one.leaves_as_is, times);
      } else {
        is_known = one.writes ? mark<true>(stretch, {wave, one.lane}, part, *latest.page)
                              : mark<false>(stretch, {wave, one.lane}, part, *latest.page);
      }
      if (!is_known) [[unlikely]]
        hand_over(batch.access_of(one));
    }
    // Of lanes that do the same, the last stands for all but the first, unless any may have an
    // earlier mark of its own to overwrite.
    times = std::max(
        stretch.is_even && !has_raced_in_wave_ ? count_alike(left, lane.size()) - 1 : 0, 1U);
    left = left.subspan(lane.size() * times);
  }
}

void SettledRaces::forget(const Region& region, const Thread* by) {
  Watched& watched = watched_of(region);
  if (by)
    watched.pages.for_each_broken(0, region.size, *by,
                                  [this](const Page& /*page*/) { calls_.on_doubt(); });
  watched = {};
}

}  // namespace fenceline
