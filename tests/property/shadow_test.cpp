// The compact forms of shadow memory must find what a list of every access finds. Whole wavefronts
// access memory in patterns here, and races are rare, because a race ends the compact form.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "checkers/races/race_detector.h"
#include "sim/model/synchronize.h"
#include "tests/property/digits.h"

namespace fenceline::test {
namespace {

struct ListedRegion {
  struct Entry {
    Stamp stamp;
    SiteId site;
    bool writes;
    uint64_t first;
    uint64_t end;
  };

  std::vector<Entry> races_of(const Access& access) const {
    std::vector<Entry> races;
    for (const Entry& entry : entries) {
      if (entry.first < access.offset + access.size && access.offset < entry.end &&
          (entry.writes || access.writes) && access.thread.unordered(entry.stamp) != 0)
        races.push_back(entry);
    }
    return races;
  }

  Region region;
  std::vector<Entry> entries;
};

struct PatternGroup {
  std::unique_ptr<Group> group;
  std::vector<LaneMask> live;
  ListedRegion lds;
};

struct PatternCounts {
  uint64_t clean = 0;
  uint64_t racing = 0;
  uint64_t racing_in_lds = 0;
};

class Patterns {
 public:
  explicit Patterns(PatternCounts& counts) : counts_(counts) {
    detector_.create(global_.region);
    for (Stream& stream : streams_) stream.timeline = registry_.add_timeline();
  }

  void execute(Digits digits) {
    Stream& stream = streams_[digits.below(8) == 0 ? 1 : 0];
    const uint64_t kind = digits.below(40);
    if (kind == 0) return copy(stream, digits);
    if (kind == 1 || stream.running.empty()) return launch(stream, digits);
    PatternGroup& one = stream.running[digits.below(stream.running.size())];
    const auto wave = static_cast<uint32_t>(digits.below(one.live.size()));
    const LaneMask lanes = one.live[wave] & digits.one_of<LaneMask>({0xffff, 0xffff, 0xf, 1, 2,
                                                                     0x5555, 0xf00000000000000f});
    if (kind < 7) return meet(one);
    if (lanes == 0) return;
    if (kind == 7 && digits.below(3) == 0) {
      one.live[wave] &= ~lanes;
    } else if (kind < 10) {
      fence({*one.group, wave, lanes}, Order::kAcqRel, Scope::kWorkgroup);
    } else if (kind < 13) {
      signal(stream, {*one.group, wave * kWaveSize + first_lane(lanes)}, digits);
    } else {
      run_pattern(one, {*one.group, wave, lanes}, digits);
    }
  }

 private:
  struct Stream {
    TimelineId timeline{};
    VectorClock known;
    std::vector<PatternGroup> running;
  };

  void start(Stream& stream, const KernelInfo* kernel, uint64_t groups, uint32_t size) {
    for (const PatternGroup& one : stream.running) retire(*one.group, stream.known);
    if (!stream.running.empty())
      stream.known = complete(stream.known, stream.running.back().group->registry,
                              stream.running.back().group->id);
    stream.running.clear();
    const ActivityId activity =
        registry_.add_activity({.timeline = stream.timeline, .kernel = kernel});
    while (stream.running.size() < groups) {
      PatternGroup& one = stream.running.emplace_back(
          std::make_unique<Group>(registry_, activity, 0, size, stream.known));
      for (uint32_t wave = 0; wave < one.group->waves(); ++wave)
        one.live.push_back(one.group->lanes_of(wave));
      one.lds.region = {.id = RegionId{++regions_}, .kind = RegionKind::kShared, .size = 300};
      detector_.create(one.lds.region);
    }
  }

  void launch(Stream& stream, Digits& digits) {
    const KernelInfo* kernel = &kernels_[digits.below(2)];
    const uint64_t groups = digits.one_of({1, 1, 2, 4});
    start(stream, kernel, groups, digits.one_of<uint32_t>({64, 70, 128}));
  }

  void copy(Stream& stream, Digits& digits) {
    start(stream, nullptr, 1, 1);
    const uint64_t offset = digits.one_of<uint64_t>({0, 0, 4000, 4096});
    const uint64_t size = digits.one_of<uint64_t>({4096, global_.region.size - offset});
    const bool writes = digits.below(2) == 0;
    access(global_,
           {{*stream.running[0].group, 0}, SiteId{1}, writes, &global_.region, offset, size}, {},
           digits.below(4) == 0);
    start(stream, nullptr, 0, 0);
  }

  static void meet(PatternGroup& one) {
    std::vector<BarrierArrival> arrivals;
    for (const LaneMask live : one.live) arrivals.push_back({live, live, true});
    barrier(*one.group, arrivals);
  }

  void signal(Stream& stream, Thread from, Digits& digits) {
    PatternGroup& to = stream.running[digits.below(stream.running.size())];
    if (!registry_.activity_of(to.group->id).kernel->has_atomics) return;
    const VectorClock clock = release(from);
    for_each_lane(to.live[0] & digits.one_of<LaneMask>({1, 0xffff}),
                  [&](uint32_t lane) { acquire({*to.group, lane}, clock); });
  }

  void run_pattern(PatternGroup& one, const Lanes& lanes, Digits& digits) {
    const bool in_lds = digits.below(2) == 0;
    ListedRegion& listed = in_lds ? one.lds : global_;
    const bool writes = digits.below(3) == 0;
    const auto site = static_cast<SiteId>(1 + digits.below(2));
    const int64_t size = digits.one_of({4, 4, 4, 1, 2, 16, 12});
    const int64_t lane_stride = size * digits.one_of({1, 1, 1, 0, 2, 4, -1});
    const int64_t base = (in_lds ? 0 : 4032) + digits.one_of({0, 0, 0, 64, 64, 4, 2, 128});
    const Repeats repeats{size * digits.one_of({1, 1, 16, -1}),
                          writes ? 1 : digits.one_of<uint32_t>({1, 1, 2, 4})};
    const uint64_t racing_lane = digits.below(3) == 0 ? digits.below(8) : kWaveSize;
    for_each_lane(lanes.mask, [&](uint32_t lane) {
      const Access first{lanes.thread(lane),
                         site,
                         writes,
                         &listed.region,
                         static_cast<uint64_t>(base + lane * lane_stride),
                         static_cast<uint64_t>(size)};
      const Access span = repeats.span_of(first);
      if (listed.region.contains(span.offset, span.size))
        access(listed, first, repeats, lane == racing_lane);
    });
  }

  // A race with many accesses would be found even if one of them had been forgotten.
  void access(ListedRegion& listed, const Access& first, Repeats repeats, bool may_race) {
    std::vector<ListedRegion::Entry> races;
    repeats.for_each(first, [&](const Access& one) {
      std::ranges::copy(listed.races_of(one), std::back_inserter(races));
    });
    if (!races.empty() && (!may_race || races.size() > 2)) return;

    reported_.clear();
    detector_.check(first, repeats);
    RC_ASSERT(reported_.empty() == races.empty());
    for (const Race& race : reported_) {
      RC_ASSERT(std::ranges::any_of(races, [&](const ListedRegion::Entry& entry) {
        return entry.stamp.first_thread() == race.earlier.where.thread &&
               entry.stamp.time == race.earlier.time && entry.site == race.earlier.where.site &&
               entry.first < race.offset + race.size && race.offset < entry.end;
      }));
    }
    repeats.for_each(first, [&](const Access& one) {
      listed.entries.push_back(
          {one.thread.stamp(), one.site, one.writes, one.offset, one.offset + one.size});
    });
    ++(races.empty()         ? counts_.clean
       : &listed == &global_ ? counts_.racing
                             : counts_.racing_in_lds);
  }

  PatternCounts& counts_;
  const std::array<KernelInfo, 2> kernels_{KernelInfo{.has_atomics = false},
                                           KernelInfo{.has_atomics = true}};
  ThreadRegistry registry_;
  std::vector<Race> reported_;
  RaceDetector detector_{[this](const Access&, const Race& race) { reported_.push_back(race); }};
  ListedRegion global_{{.size = 2 * Shadow::kPageBytes + 21}};
  uint32_t regions_ = 0;
  std::array<Stream, 2> streams_;
};

TEST(Shadow, AgreesWithAListOfAllAccesses) {
  PatternCounts counts;
  uint64_t programs = 0;
  EXPECT_TRUE(rc::check([&] {
    ++programs;
    Patterns patterns(counts);
    for (const uint64_t instruction : *instructions(2)) patterns.execute(Digits(instruction));
  }));
  fmt::print("{} programs: {} clean accesses, {} racing ones in global memory and {} in LDS\n",
             programs, counts.clean, counts.racing, counts.racing_in_lds);
  EXPECT_GT(counts.racing, programs / 4);
  EXPECT_GT(counts.racing_in_lds, programs / 8);
  EXPECT_GT(counts.clean, 20 * (counts.racing + counts.racing_in_lds));
}

}  // namespace
}  // namespace fenceline::test
