// Marks must find, for each access, the races that a list of every access finds.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <set>

#include "checkers/settled/marks.h"
#include "sim/model/synchronize.h"
#include "tests/property/digits.h"

namespace fenceline::test {
namespace {

struct MarkCounts {
  uint64_t clean = 0;
  uint64_t with_value_kept = 0;
  std::array<uint64_t, raw(Reach::kUnsure) + 1> by_reach{};
};

class MarkingProgram {
 public:
  explicit MarkingProgram(MarkCounts& counts) : counts_(counts) {
    for (Stream& stream : streams_) stream.timeline = registry_.add_timeline();
  }

  void execute(Digits digits) {
    Stream& stream = streams_[digits.below(10) == 0 ? 1 : 0];
    const uint64_t kind = digits.below(60);
    if (kind == 0 || stream.running.empty()) return launch(stream, digits.one_of({1, 1, 2, 3}));
    Running& one = stream.running[digits.below(stream.running.size())];
    const auto wave = static_cast<uint32_t>(digits.below(2));
    const auto lane = static_cast<uint32_t>(digits.below(3));
    if (kind < 8) {
      barrier(*one.group, std::array{BarrierArrival{one.live[0], one.live[0], true},
                                     BarrierArrival{one.live[1], one.live[1], true}});
    } else if ((one.live[wave] & lane_bit(lane)) == 0) {
      return;
    } else if (kind == 8 && lane != 0) {
      one.live[wave] &= ~lane_bit(lane);
    } else if (kind == 9) {
      fence({*one.group, wave, one.live[wave] & 3}, Order::kAcqRel, Scope::kWavefront);
    } else {
      const uint32_t size = digits.one_of<uint32_t>({4, 4, 4, 1, 8, 12, 16});
      const auto site = static_cast<SiteId>(1 + digits.below(digits.one_of({2, 2, 12})));
      const SiteUse use = use_of(site, digits.below(4) == 0);
      const auto offset = digits.one_of<uint32_t>({0, 0, 0, 4, 16, 2});
      access({*one.group, wave * kWaveSize + lane}, use, offset, size, digits.below(2) == 0);
    }
  }

 private:
  static constexpr uint32_t kBytes = 32;

  struct Running {
    std::unique_ptr<Group> group;
    std::array<LaneMask, 2> live{~LaneMask{0}, ~LaneMask{0}};
  };
  struct Stream {
    TimelineId timeline{};
    VectorClock known;
    std::vector<Running> running;
  };
  struct Entry {
    Stamp stamp;
    SiteUse use;
    bool is_subsumed = false;  // By a write that it happens before.
    bool is_overwritten = false;
  };

  void launch(Stream& stream, size_t groups) {
    for (const Running& one : stream.running) retire(*one.group, stream.known);
    if (!stream.running.empty())
      stream.known = complete(stream.known, registry_, stream.running.back().group->id);
    stream.running.clear();
    const ActivityId activity =
        registry_.add_activity({.timeline = stream.timeline, .kernel = &kernel_});
    while (stream.running.size() < groups)
      stream.running.emplace_back(
          std::make_unique<Group>(registry_, activity, 0, 2 * kWaveSize, stream.known));
  }

  Reach reach_of(const Entry& entry, Thread by, SiteUse use) const {
    if ((!is_write(entry.use) && !is_write(use)) || by.unordered(entry.stamp) == 0)
      return Reach::kNoRace;
    if (registry_[group_of(entry.stamp.wave)].activity != registry_[by.group().id].activity)
      return Reach::kOtherLaunch;
    return static_cast<Reach>(distance(registry_.place_of(entry.stamp.first_thread()), by.place()));
  }

  void access(Thread by, SiteUse use, uint32_t offset, uint32_t size, bool leaves_as_is) {
    std::array<std::map<SiteUse, Reach>, kBytes> found;
    std::array<std::set<SiteUse>, kBytes> overwritten;
    const auto report = [&](const Marks::Conflict& conflict) {
      const auto [earlier, reach, is_overwritten, first, width] = conflict;
      counts_.with_value_kept += is_write(earlier) && !is_overwritten ? 1 : 0;
      ++counts_.by_reach[raw(reach)];
      RC_ASSERT(offset <= first && first + width <= offset + size);
      for (uint32_t byte = first; byte < first + width; ++byte) {
        found[byte][earlier] = std::max(found[byte][earlier], reach);
        if (is_overwritten) overwritten[byte].insert(earlier);
        RC_ASSERT(reach == Reach::kUnsure || std::ranges::any_of(all_[byte], [&](const Entry& one) {
                    return one.use == earlier && reach_of(one, by, use) == reach;
                  }));
      }
    };
    const Marks::Marker marker{Stretch(by.group()), by.id(), use, leaves_as_is};
    has_lost_some_ |= !(is_write(use) ? marks_.add<true>(marker, offset, size, report)
                                      : marks_.add<false>(marker, offset, size, report));
    counts_.clean += found[offset].empty() ? 1 : 0;
    for (uint32_t byte = offset; byte < offset + size; ++byte) {
      const bool is_excused =
          has_lost_some_ || found[byte].contains(use_of(Marks::kSeveralSites, false));
      for (Entry& one : all_[byte]) {
        const Reach reach = std::min(reach_of(one, by, use), Reach::kLaunch);
        if (!one.is_subsumed && !is_excused && reach != Reach::kNoRace) {
          RC_ASSERT(found[byte][one.use] >= reach);
          RC_ASSERT(!one.is_overwritten || overwritten[byte].contains(one.use));
        }
        one.is_subsumed |= is_write(use) && reach == Reach::kNoRace;
        one.is_overwritten |= is_write(one.use) && is_write(use) && !leaves_as_is;
      }
      all_[byte].push_back({by.stamp(), use});
    }
  }

  MarkCounts& counts_;
  const KernelInfo kernel_;
  ThreadRegistry registry_;
  std::array<Stream, 2> streams_;
  Marks marks_;
  bool has_lost_some_ = false;
  std::array<std::vector<Entry>, kBytes> all_;
};

TEST(Marks, AgreeWithAListOfAllAccesses) {
  MarkCounts counts;
  EXPECT_TRUE(rc::check([&] {
    MarkingProgram program(counts);
    for (const uint64_t instruction : *instructions(1)) program.execute(Digits(instruction));
  }));
  fmt::print("{} clean accesses, and races by their reach: {}\n", counts.clean,
             fmt::join(std::span(counts.by_reach).subspan(1), ", "));
  EXPECT_GT(counts.clean, 0);
  EXPECT_GT(counts.with_value_kept, 0);
  for (const uint64_t races : std::span(counts.by_reach).subspan(1)) EXPECT_GT(races, 0);
}

}  // namespace
}  // namespace fenceline::test
