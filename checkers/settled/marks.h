// A summary of who has accessed each piece of a page, for kernels that have no atomics.
#pragma once

#include <span>
#include <vector>

#include "sim/model/events.h"

namespace fenceline {

// A site's reads, or its writes.
enum class SiteUse : uint32_t {};

constexpr SiteUse use_of(SiteId site, bool writes) {
  return SiteUse{raw(site) << 1 | (writes ? 1 : 0)};
}
constexpr SiteId site_of(SiteUse use) { return SiteId{raw(use) >> 1}; }
constexpr bool is_write(SiteUse use) { return (raw(use) & 1) != 0; }

// How far from an access the furthest is that races with it. The first four are as in Scope.
enum class Reach : uint8_t { kNoRace, kWavefront, kWorkgroup, kLaunch, kOtherLaunch, kUnsure };

// What is the same for a workgroup's threads from one barrier or fence to the next.
struct Stretch {
  Stretch() = default;
  explicit Stretch(Group& group)
      : group(&group),
        id(group.id),
        launch(group.registry[group.id].activity),
        now(group.now),
        last_barrier(group.last_barrier),
        has_leavers(group.registry[group.id].left_at != nullptr),
        is_even(!has_leavers && group.states.empty()) {}

  Group* group = nullptr;
  GroupId id{};
  ActivityId launch{};
  Time now = 0;
  Time last_barrier = 0;
  bool has_leavers = false;  // Threads have returned before a barrier.
  bool is_even = false;      // None has, and none has fenced on its own.
};

// Only barriers order such a kernel's threads, and only its end orders it with anything else. So
// all accesses of one use to a piece are as good as the latest, and how far apart they were made.
class Marks {
 public:
  static constexpr uint32_t kPageBytes = 1024;
  static constexpr uint32_t kUseBits = 23;
  // Sites from this one on do not fit. Its reads stand for several others', where room has run out.
  static constexpr SiteId kSeveralSites{(1U << (kUseBits - 1)) - 1};

  struct Marker {
    Thread thread() const { return {*stretch.group, id.index()}; }

    Stretch stretch;
    ThreadId id;
    SiteUse use;
    bool leaves_as_is = false;
  };
  struct Conflict {
    SiteUse use;
    Reach reach;
    bool is_overwritten;  // The piece may have changed since one of that use's accesses.
    uint32_t offset;      // These two are the piece's.
    uint32_t size;
  };

  // With room for as much as a neighbour has come to need.
  void prepare_like(const Marks& other) { reshape(other.width_, other.depth_); }

  // Marks an access to these bytes, and calls back with each Conflict. Returns false if there has
  // been no room.
  template <bool kWrites, class Report>
  [[gnu::always_inline]] bool add(const Marker& by, uint32_t offset, uint32_t size,
                                  const Report& report) {
    if (((offset | size) & (width_ - 1)) != 0) [[unlikely]]
      refine(offset | size);
    if (size == width_) [[likely]]
      return add_to_piece<kWrites>(by, offset, report);
    bool fits = true;
    for (uint32_t at = offset; at < offset + size; at += width_)
      fits &= add_to_piece<kWrites>(by, at, report);
    return fits;
  }

 private:
  static constexpr uint32_t kWidest = 16;
  static constexpr uint32_t kMostUses = 8;  // On one piece.
  // From the top, a mark's bits hold its use, this flag, its lane and its spread.
  static constexpr uint32_t kUseShift = 32 - kUseBits;
  static constexpr uint32_t kOverwritten = 1 << (kUseShift - 1);

  struct Mark {
    Mark() = default;
    Mark(const Marker& by, SiteUse use, Reach spread)
        : wave(by.id.wave),
          time(by.stretch.now),
          bits(raw(use) << kUseShift | uint32_t{by.id.lane} << 2 | raw(spread)) {}

    bool is_empty() const { return bits == 0; }
    SiteUse use() const { return SiteUse{bits >> kUseShift}; }
    uint8_t lane() const { return bits >> 2 & 63; }
    // How far apart its threads are.
    Reach spread() const { return static_cast<Reach>(bits & 3); }

    WaveId wave{};
    Time time = 0;
    uint32_t bits = 0;
  };

  std::span<Mark> marks_at(uint32_t offset) {
    return {all_.data() + size_t{offset >> std::countr_zero(width_)} * depth_, depth_};
  }

  [[gnu::always_inline]] static Reach reach_of(const Mark& mark, const Marker& from) {
    Group& group = *from.stretch.group;
    if (group_of(mark.wave) != from.stretch.id) {
      if (group.registry[group_of(mark.wave)].activity == from.stretch.launch)
        return Reach::kLaunch;
      return group.has_started_after(group_of(mark.wave)) ? Reach::kNoRace : Reach::kOtherLaunch;
    }
    const ThreadId own = from.id;
    const Reach reach = std::max(mark.spread(), mark.wave != own.wave     ? Reach::kWorkgroup
                                                : mark.lane() != own.lane ? Reach::kWavefront
                                                                          : Reach::kNoRace);
    if (reach == Reach::kNoRace || reach == Reach::kLaunch) return reach;
    if (mark.time <= from.stretch.last_barrier && !from.stretch.has_leavers) return Reach::kNoRace;
    return from.stretch.is_even ? reach : uneven_reach(mark, from.thread(), reach);
  }
  static Reach uneven_reach(Mark mark, Thread from, Reach at_most);
  // Of a mark that stands for an access, and for another that far from it.
  static Reach spread_for(Reach reach) {
    return reach == Reach::kUnsure ? Reach::kWorkgroup : reach;
  }

  // Only a write makes another use's mark needless. The race detector drops at least as much.
  template <bool kWrites, class Report>
  [[gnu::always_inline]] bool add_to_piece(const Marker& by, uint32_t offset,
                                           const Report& report) {
    Mark* place = nullptr;
    Reach spread = Reach::kNoRace;
    const uint32_t change = kWrites && !by.leaves_as_is ? kOverwritten : 0;
    uint32_t overwritten = 0;
    for (Mark& mark : marks_at(offset)) {
      if (!mark.is_empty()) {
        const Mark old = mark;
        const Reach reach = reach_of(old, by);
        if (reach != Reach::kNoRace && (kWrites || is_write(old.use())))
          report(Conflict{old.use(), site_of(old.use()) == kSeveralSites ? Reach::kUnsure : reach,
                          (old.bits & kOverwritten) != 0, offset, width_});
        if (old.use() == by.use && reach != Reach::kOtherLaunch) {
          spread = std::max(spread, spread_for(reach));
          if (kWrites && reach != Reach::kNoRace) overwritten |= change | (old.bits & kOverwritten);
        } else if (!kWrites || reach != Reach::kNoRace) {
          if (kWrites) mark.bits |= change;
          continue;
        }
        mark.bits = 0;
      }
      if (!place) place = &mark;
    }
    if (!place) [[unlikely]]
      return add_to_full(by, offset);
    *place = {by, by.use, spread};
    place->bits |= overwritten;
    return true;
  }

  bool add_to_full(Marker by, uint32_t offset);
  // So that the offset is that of a piece.
  void refine(uint32_t offset);
  void reshape(uint32_t width, uint32_t depth);

  std::vector<Mark> all_;
  uint32_t width_ = kWidest;  // Of a piece.
  uint32_t depth_ = 0;        // Marks on each.
};

}  // namespace fenceline
