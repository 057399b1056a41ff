#include "checkers/settled/settled_races.h"

#include <cstring>

namespace fenceline {
namespace {

bool leaves_as_is(const Access& write) {
  const void* now = std::bit_cast<const void*>(write.region->base + write.offset);
  return write.data && std::memcmp(write.data, now, write.size) == 0;
}

}  // namespace

SettledRaces::SettledRaces(Findings& findings, RaceChecker& races, const HardwareJudge* judge,
                           const ScreenOptions& options, Calls calls)
    : sites_(findings.sites),
      known_(findings, races, judge, std::move(calls.on_race)),
      on_doubt_(std::move(calls.on_doubt)),
      // An access costs the checkers that much more in a run that has races.
      least_work_(options.least_work / 8) {
  for (const Pin& pin : options.pins) pinned_[pin.first] = pin.last;
}

void SettledRaces::enter(const Group& group) {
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

[[gnu::always_inline]] inline SettledRaces::Page* SettledRaces::find_page(const Region& region,
                                                                          uint64_t offset) const {
  const uint64_t index = offset / kPageBytes;
  if (raw(region.id) >= regions_.size()) return nullptr;
  const auto& chunks = regions_[raw(region.id)].chunks;
  if (index / kPagesInChunk >= chunks.size()) return nullptr;
  const auto& pages = chunks[index / kPagesInChunk];
  return index % kPagesInChunk < pages.size() ? pages[index % kPagesInChunk].get() : nullptr;
}

SettledRaces::Page& SettledRaces::page_at(const Region& region, uint64_t offset) {
  if (Page* page = find_page(region, offset)) return *page;
  const uint64_t index = offset / kPageBytes;
  auto& chunks = watched_of(region).chunks;
  chunks.resize(std::max(chunks.size(), index / kPagesInChunk + 1));
  auto& pages = chunks[index / kPagesInChunk];
  pages.resize(std::max(pages.size(), index % kPagesInChunk + 1));
  Page& page = *(pages[index % kPagesInChunk] = std::make_unique<Page>());
  page.first_access = accesses_;
  if (const Page* before = index == 0 ? nullptr : find_page(region, offset - kPageBytes))
    page.marks.prepare_like(before->marks);
  return page;
}

template <class Visit>
void SettledRaces::for_each_page(const Access& access, const Visit& visit) {
  for (uint64_t start = access.offset - access.offset % kPageBytes;
       start < access.offset + access.size; start += kPageBytes)
    visit(page_at(*access.region, start), start);
}

template <class Visit>
void SettledRaces::for_each_passed_page(const Region& region, uint64_t begin, uint64_t end,
                                        const Visit& visit) {
  const auto& chunks = watched_of(region).chunks;
  for (uint64_t index = begin / kPageBytes;
       index * kPageBytes < end && index / kPagesInChunk < chunks.size(); ++index) {
    const auto& pages = chunks[index / kPagesInChunk];
    if (index % kPagesInChunk >= pages.size()) {
      index |= kPagesInChunk - 1;
    } else if (const auto& page = pages[index % kPagesInChunk]; page && !page->passed.empty()) {
      visit(*page);
    }
  }
}

bool SettledRaces::is_whole(const Page& page, Thread thread) {
  return std::ranges::all_of(page.passed, [&](GroupId group) {
    return thread.group().registry.knows_finished(group, thread.clock().before);
  });
}

void SettledRaces::pin(const Page& page) {
  constexpr size_t kMostPins = 256;
  needed_[page.first_access] = accesses_;
  if (!pinned_.empty() || needed_.size() > kMostPins) on_doubt_();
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
  watched_of(*access.region).unmarked.add(access.thread, begin, end);
  for_each_passed_page(*access.region, begin, end, [&](const Page& page) {
    if (!is_whole(page, access.thread)) pin(page);
  });
}

bool SettledRaces::wants(const Access& access, Page& page, uint64_t start) {
  const bool is_needed = page.has_lost_marks ||
                         !watched_of(*access.region)
                              .unmarked.precede(access.thread.group(), start, start + kPageBytes);
  if (!is_whole(page, access.thread)) {
    if (is_needed) pin(page);
    return false;
  }
  const auto pinned = pinned_.find(page.first_access);
  if (is_needed || accesses_ < least_work_ ||
      (pinned != pinned_.end() && accesses_ <= pinned->second))
    return true;
  uint8_t& pages_left = uses_[raw(use_of(access.site, access.writes))].pages_left;
  if (page.allowance == 0 && pages_left != 0 && !std::exchange(page.has_had_allowance, true)) {
    --pages_left;
    page.allowance = kAccessesForPage;
  }
  if (page.allowance == 0) return false;
  --page.allowance;
  return true;
}

// Returns whether its kind is known.
[[gnu::always_inline]] inline bool SettledRaces::note_race(const Access& access, SiteUse earlier,
                                                           Reach reach, uint64_t offset,
                                                           uint64_t size, bool counts) {
  if (reach == Reach::kUnsure) return false;
  const SiteUse own = use_of(access.site, access.writes);
  KnownRaces::Kind kind{earlier, own, std::min(static_cast<Scope>(reach), Scope::kAgent), false};
  const bool may_be_equal = is_write(earlier) && access.writes;
  // As in RaceChecker::report.
  if (may_be_equal && uses_[raw(own)].is_redundant && access.region->kind == RegionKind::kShared &&
      leaves_as_is(access))
    return true;
  if (known_.note(kind, *access.region, offset, size, counts)) [[likely]]
    return true;
  kind.stores_equal = may_be_equal && leaves_as_is(access);
  if (kind.stores_equal && known_.note(kind, *access.region, offset, size, counts)) return true;
  if (std::ranges::count(new_kinds_, kind) == 0) new_kinds_.push_back(kind);
  return false;
}

template <bool kWrites>
[[gnu::always_inline]] inline bool SettledRaces::mark(const Access& access, Page& page,
                                                      uint64_t start, bool counts) {
  const uint64_t first = std::max(access.offset, start);
  const uint64_t end = std::min(access.offset + access.size, start + kPageBytes);
  bool is_known = true;
  const auto report = [&](SiteUse earlier, Reach reach, uint32_t offset,
                          uint32_t size) __attribute__((always_inline)) {
    is_known &= note_race(access, earlier, reach, start + offset, size, counts);
  };
  if (page.marks.add<kWrites>({stretch_, access.thread, use_of(access.site, kWrites)}, first - start,
                              end - first, report)) [[likely]]
    return is_known;
  page.has_lost_marks = true;
  return false;
}

// Returns false if it is too late for that.
bool SettledRaces::hand_over(const Access& access) {
  bool is_in_time = true;
  for_each_page(access, [&](const Page& page, uint64_t /*start*/) {
    is_in_time &= is_whole(page, access.thread);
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
    if (!known_.expect(kind)) on_doubt_();
  }
  return false;
}

void SettledRaces::start_passing(Page& page, Thread thread) const {
  if (page.passing == stretch_.launch) return;
  page.passing = stretch_.launch;
  Group& group = thread.group();
  std::erase_if(page.passed, [&](GroupId other) {
    return group.registry[other].activity == stretch_.launch || group.has_started_after(other);
  });
  page.passed.push_back(group.id);
}

bool SettledRaces::passes_over(const Access& access) {
  ++accesses_;
  const Group& group = access.thread.group();
  if (group.id != stretch_.group || group.now != stretch_.now) [[unlikely]]
    enter(group);
  const SiteUse use = use_of(access.site, access.writes);
  const uint64_t start = access.offset - access.offset % kPageBytes;
  Page* page = find_page(*access.region, start);
  if (!page || page->passing != stretch_.launch || raw(use) >= uses_.size() ||
      !uses_[raw(use)].leaves_marks || access.offset + access.size > start + kPageBytes)
      [[unlikely]]
    return decide(access);
  return (access.writes ? mark<true>(access, *page, start, true)
                        : mark<false>(access, *page, start, true)) ||
         !hand_over(access);
}

[[gnu::noinline]] bool SettledRaces::decide(const Access& access) {
  const SiteUse use = use_of(access.site, access.writes);
  if (raw(use) >= uses_.size()) add_uses();
  if (!leaves_marks_ || !uses_[raw(use)].leaves_marks) {
    note_unmarked(access);
    return false;
  }
  bool is_wanted = false;
  for_each_page(access,
                [&](Page& page, uint64_t start) { is_wanted |= wants(access, page, start); });
  bool is_known = true;
  for_each_page(access, [&](Page& page, uint64_t start) {
    const bool counts = !is_wanted || !is_whole(page, access.thread);
    is_known &= access.writes ? mark<true>(access, page, start, counts)
                              : mark<false>(access, page, start, counts);
  });
  if (is_known ? is_wanted : hand_over(access)) return false;
  for_each_page(access,
                [&](Page& page, uint64_t /*start*/) { start_passing(page, access.thread); });
  return true;
}

void SettledRaces::forget(const Region& region, const Thread* by) {
  for_each_passed_page(region, 0, by ? region.size : 0, [&](const Page& page) {
    if (!is_whole(page, *by)) on_doubt_();
  });
  watched_of(region) = {};
}

}  // namespace fenceline
