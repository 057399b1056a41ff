// Everyone who has run so far. Entries outlive their threads, because old accesses name them.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "sim/abi/manifest.h"
#include "sim/model/scope.h"
#include "sim/model/site_table.h"
#include "sim/model/vector_clock.h"

namespace fenceline {

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  uint64_t volume() const { return uint64_t{x} * y * z; }
  Dim3 coordinates(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }
};

// A message is what MPI does for a call that has returned already.
enum class ActivityKind : uint8_t {
  kHostThread,
  kKernel,
  kCopy,
  kFill,
  kStreamOperation,
  kMessage
};

// What work has to do with a capture.
struct CaptureTie {
  CaptureId capture = kNoCapture;
  bool escaped = false;  // It was sent to another stream meanwhile. Otherwise it is the graph's.
  uint64_t graph_launch = 0;  // The same for the nodes of one launch of a graph, and otherwise 0.
};

struct Activity {
  ActivityKind kind = ActivityKind::kHostThread;
  TimelineId timeline{};
  DeviceId device = kHost;
  SiteId site = kNoSite;  // The call that started it.
  uint32_t ordinal = 0;   // Which launch on its GPU, or which host thread, from 0.
  TimelineId issuer{};    // The host thread that enqueued it.
  uint32_t stream = 0;    // On its GPU, in the order of creation. The null stream is 0.
  const KernelInfo* kernel = nullptr;
  Dim3 grid;
  Dim3 block;
  CaptureTie tie;
  uint32_t rank = 0;           // Of its process.
  bool returns_early = false;  // Its call is no asynchronous one, and yet has not waited for it.
  uint64_t batch = 0;  // The same for the copies of one hipMemcpyBatchAsync, and otherwise 0.
  bool uses_copy_engine = false;  // A copy within a GPU is a kernel instead.

  uint32_t wave_size() const { return kernel ? kernel->wave_size : kWaveSize; }
  // The thread's place in its workgroup, counted without unused lanes.
  uint32_t rank_of(ThreadId thread) const {
    return index_in_group(thread.wave) * wave_size() + thread.lane;
  }
};

struct GroupRecord {
  ActivityId activity{};
  TimelineId timeline{};
  uint64_t index = 0;  // In its grid.
  // For each thread, the time of the last barrier that it took part in. Null until a barrier
  // completes without a thread that has returned.
  std::unique_ptr<std::vector<Time>> left_at;
};

class ThreadRegistry {
 public:
  ThreadRegistry() : groups_(1) {}

  bool has_ranks = false;  // The program has had several processes.
  // The numbers that a script has given its processes, by the order in which they were started.
  std::map<uint32_t, uint32_t> rank_names;
  uint32_t shown_rank(uint32_t rank) const {
    return rank_names.contains(rank) ? rank_names.at(rank) : rank;
  }

  TimelineId add_timeline() {
    finished_.emplace_back();
    return static_cast<TimelineId>(finished_.size() - 1);
  }
  ActivityId add_activity(const Activity& activity);
  GroupId add_group(ActivityId activity, uint64_t index);

  bool full() const {
    return groups_.size() + 1 >= kMaxGroups || finished_.size() >= clock_key::kLastTimeline;
  }

  size_t activities() const { return activities_.size(); }
  const Activity& operator[](ActivityId id) const { return activities_[raw(id)]; }
  const GroupRecord& operator[](GroupId id) const { return groups_[raw(id)]; }
  GroupRecord& operator[](GroupId id) { return groups_[raw(id)]; }
  const Activity& activity_of(GroupId id) const { return (*this)[(*this)[id].activity]; }
  Place place_of(ThreadId thread) const { return {activity_of(thread.group()).device, thread}; }

  // The stamp's lanes that a barrier of their own group at `barrier_time` did not publish.
  LaneMask missed_barrier(const Stamp& stamp, Time barrier_time) const {
    if (stamp.time > barrier_time) return stamp.lanes;
    return (*this)[group_of(stamp.wave)].left_at ? left_early(stamp) : 0;
  }

  // Before any clock says so.
  void note_finished(GroupId group) {
    GroupId& latest = finished_[raw((*this)[group].timeline)];
    latest = std::max(latest, group);
  }
  bool knows_finished(GroupId group, const TimeMap& known) const {
    const TimelineId timeline = (*this)[group].timeline;
    return group <= finished_[raw(timeline)] &&
           time_at(known, clock_key::finished(timeline)) >= raw(group);
  }
  // Whether one entry of `known` covers all lanes of the wavefront up to the time.
  bool knows_wave(WaveId wave, Time time, const TimeMap& known) const;

  // The stamp's lanes that `known` does not cover.
  LaneMask unknown(const Stamp& stamp, const TimeMap& known) const;

 private:
  LaneMask left_early(const Stamp& stamp) const;

  std::vector<GroupId> finished_;  // The latest of each timeline.
  std::deque<Activity> activities_;
  std::vector<GroupRecord> groups_;  // Entry 0 is nobody.
};

}  // namespace fenceline
