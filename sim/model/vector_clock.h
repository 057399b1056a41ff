// Hierarchical clocks: what a thread knows of the others, in as few entries as possible.
#pragma once

#include <algorithm>

#include "sim/model/ids.h"
#include "sim/model/shared_map.h"

namespace fenceline {

// A group's own counter. It steps after each atomic, fence and barrier of the group.
using Time = uint32_t;
// No clock has this time, so only the end of its launch covers a stamp that has it.
constexpr Time kEndOfLaunch = UINT32_MAX;

// When some lanes of one wavefront did something.
struct Stamp {
  LaneMask lanes = 0;
  WaveId wave{};
  Time time = 0;

  ThreadId first_thread() const { return {wave, first_lane(lanes)}; }
};

// An event is known if any of four entries covers it, from coarse to fine:
//
//   finished(timeline)  every group of the stream up to this GroupId, whole
//   barrier(group)      every thread of the group, up to a barrier that it took part in
//   wave(wave)          all lanes of the wavefront, up to a fence that they ran together
//   thread(thread)      one thread, up to a release of its own
//
//   bit  63        40 39      12 11    0
//        timeline + 1 |  group  | slot       (a finished entry is the bare timeline)
//
// A barrier that some threads missed, because they had returned, has a slot of its own.
// A timeline's groups are numbered in order, so all that a coarse entry makes redundant is one
// range of keys.
namespace clock_key {

// Slot 0 is the last barrier of all threads.
constexpr uint64_t kFirstWaveSlot = 1;
constexpr uint64_t kIncompleteBarrierSlot = 512;
constexpr uint64_t kFirstThreadSlot = 1024;
constexpr uint64_t kLastSlot = 0xfff;
static_assert(kFirstWaveSlot + kMaxWavesPerGroup <= kIncompleteBarrierSlot);
static_assert(kFirstThreadSlot + uint64_t{kMaxWavesPerGroup} * kWaveSize <= kLastSlot);

constexpr uint64_t kLastTimeline = (uint64_t{1} << 22) - 1;

constexpr uint64_t finished(TimelineId timeline) { return raw(timeline); }
constexpr uint64_t barrier(TimelineId timeline, GroupId group) {
  return (uint64_t{raw(timeline)} + 1) << 40 | uint64_t{raw(group)} << 12;
}
constexpr TimelineId timeline_of(uint64_t key) { return static_cast<TimelineId>((key >> 40) - 1); }
constexpr uint64_t incomplete_barrier(TimelineId timeline, GroupId group) {
  return barrier(timeline, group) + kIncompleteBarrierSlot;
}
constexpr uint64_t wave(TimelineId timeline, WaveId wave) {
  return barrier(timeline, group_of(wave)) + kFirstWaveSlot + index_in_group(wave);
}
constexpr uint64_t thread(TimelineId timeline, ThreadId thread) {
  return barrier(timeline, thread.group()) + kFirstThreadSlot + thread.index();
}

// Sets of payloads are kept in the same kind of map, above the keys of any group.
constexpr uint64_t kFirstPayload = uint64_t{1} << 63;

}  // namespace clock_key

// A group's entries are a family, headed by its last barrier of all threads.
struct Later {
  static constexpr int kFamilyBits = std::bit_width(clock_key::kLastSlot);

  Time operator()(Time a, Time b) const { return std::max(a, b); }

  // The last slot holds the number of a seq_cst fence, which is no time.
  static bool is_covered(uint64_t key, Time time, Time barrier) {
    return time <= barrier && key >= clock_key::barrier({}, {}) && key < clock_key::kFirstPayload &&
           (key & clock_key::kLastSlot) != clock_key::kLastSlot;
  }
};
using TimeMap = SharedMap<Time, Later>;

inline Time time_at(const TimeMap& map, uint64_t key) {
  const Time* time = map.find(key);
  return time ? *time : 0;
}

// `map` less the entries of groups that `finished` knows whole.
inline TimeMap without_finished_groups(TimeMap map, const TimeMap& finished) {
  // Either may have many timelines, so each skips those that the other lacks.
  for (uint64_t next = 0;;) {
    const auto key = map.key_from(clock_key::barrier(static_cast<TimelineId>(next), {}));
    if (!key || *key >= clock_key::kFirstPayload) break;
    const auto ended = finished.key_from(clock_key::finished(clock_key::timeline_of(*key)));
    if (!ended || *ended > clock_key::kLastTimeline) break;
    const auto timeline = static_cast<TimelineId>(*ended);
    const GroupId last{time_at(finished, *ended)};
    map = map.without(clock_key::barrier(timeline, {}),
                      clock_key::barrier(timeline, last) + clock_key::kLastSlot);
    next = *ended + 1;
  }
  return map;
}

struct JoinTimeMaps {
  TimeMap operator()(const TimeMap& a, const TimeMap& b) const { return TimeMap::join(a, b); }
};

struct VectorClock {
  // The events that happen before this point.
  TimeMap before;
  // Events that seq_cst fences put earlier. They limit stale reads but order no plain access.
  TimeMap seen;
  // What is known of the progress of SHMEM-style transfers. Only transfers.cpp looks inside.
  SharedMap<TimeMap, JoinTimeMaps> transfers;

  bool empty() const { return before.empty() && seen.empty() && transfers.empty(); }
  bool operator==(const VectorClock&) const = default;

  void join(const VectorClock& other) {
    if (before != other.before) before = TimeMap::join(before, other.before);
    if (seen != other.seen) seen = TimeMap::join(seen, other.seen);
    if (transfers != other.transfers) transfers = transfers.join(transfers, other.transfers);
  }
};

struct JoinClocks {
  VectorClock operator()(VectorClock a, const VectorClock& b) const {
    a.join(b);
    return a;
  }
};

}  // namespace fenceline
