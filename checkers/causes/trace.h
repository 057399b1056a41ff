// A record of one run's synchronisation. It is kept only when a run is repeated to explain it.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "checkers/causes/lane_stores.h"
#include "checkers/region_key.h"
#include "sim/model/observer.h"
#include "sim/model/written_bytes.h"

namespace fenceline {

// A moment in a thread, with what the thread knew then.
struct Moment {
  ThreadAt where;
  Time time = 0;
  Time last_barrier = 0;
  TimeMap known;
  bool is_data = false;  // It is volatile or has cache bits, and is no signal or wait.

  ThreadId thread() const { return where.thread; }
  GroupId group() const { return where.thread.group(); }
};

// An atomic or a fence, by one thread.
struct Step : Moment {
  std::optional<AtomicDetail> atomic;
  uintptr_t address = 0;
  uint32_t region = 0;        // An atomic's, as an index into Trace::regions.
  bool repeats_poll = false;  // The thread's last access, a poll's helpers aside, was here too.
  size_t tick = 0;

  bool signals() const { return atomic && atomic->wrote != kNoStore; }
  bool reads() const { return atomic && atomic->reads; }
};

class Trace final : public Observer {
 public:
  explicit Trace(const SiteTable& sites, const ThreadRegistry& registry)
      : sites(sites), registry(registry) {}

  void on_access(const Access& access) override;
  void on_reads(const Access& first, Repeats /*repeats*/) override { on_access(first); }
  void on_settled(const SettledBatch& batch) override;
  void on_host_atomic(const Access& access) override { on_access(access); }
  void on_fence(const Group& group, const LanesAt& lanes) override;
  void on_barrier(const Group& group, std::span<const LanesAt> arrivals) override;
  void on_activity_started(ActivityId activity, const VectorClock& start) override;
  void on_activity_ended(ActivityId activity) override;
  void on_give_up(Thread thread, SiteId wait) override;
  void on_current_gpu_drained(Thread host, SiteId call, DeviceId gpu) override;
  void on_probe(ProbeStep /*step*/) override { is_closed_ = true; }

  // Instead of `on_access`, for a write that no finding names, in a kernel that has no atomics.
  void note_passed_write(const Access& write);

  // Steps and landmarks are numbered together, from 0. This is the number of the next.
  size_t tick() const { return steps.size() + landmarks.size(); }

  // The moment of a plain or atomic access that the run made.
  Moment moment(const ThreadAt& where, Time time) const;
  bool happens_before(const Moment& a, const Moment& b) const;
  // Whether a barrier between the two would order them: they are in one workgroup, `a` comes
  // first in the program, and none lies between. A thread that runs the other's atomic
  // itself does not rely on the other.
  bool lacks_only_barrier(const Moment& a, const Moment& b) const;
  bool has_bare_barrier_between(const Moment& a, const Moment& b) const;

  // One that the launch runs, and that stands between the two in the program's text.
  std::optional<SiteId> barrier_between(const Moment& a, const Moment& b, bool fenced) const;

  // The step that made a store, or null.
  const Step* writer_of(StoreId store) const;

  // Calls back with the store that the wait saw, and then with the earlier ones of its release
  // sequence, for as long as `visit` returns true.
  template <class Visit>
  void walk_release_sequence(const Step& wait, const Visit& visit) const {
    constexpr size_t kMaxLength = 4096;
    const Step* signal = writer_of(wait.atomic->read_from);
    for (size_t length = 0; signal && length < kMaxLength && visit(*signal); ++length)
      signal = signal->reads() ? writer_of(signal->atomic->read_from) : nullptr;
  }

  const SiteTable& sites;
  const ThreadRegistry& registry;
  std::vector<Step> steps;  // In the order of execution.
  std::vector<Region> regions;
  std::optional<Moment> give_up;  // In the wait that was made to.
  std::map<GroupId, std::vector<uint32_t>> steps_by_group;
  // To one region, by one kind of activity of one timeline, other than a fill.
  struct PlainWrites {
    Moment first;
    uint64_t size = 0;  // Dynamic LDS, and the mappings of one allocation, come in several.
    WrittenBytes bytes;
    std::set<SiteId> rewriters;  // Those that have written any of the bytes again.
  };
  std::map<std::tuple<TimelineId, RegionKey, ActivityKind>, PlainWrites> plain_writes;

  struct Landmark {
    enum class Kind : uint8_t { kBarrier, kStart, kEnd };

    Kind kind = Kind::kBarrier;
    size_t tick = 0;
    ActivityId activity{};
    ThreadAt where;  // This and the time are a barrier's.
    Time time = 0;
  };
  std::vector<Landmark> landmarks;
  LaneStores stores;

  // A host thread has waited for its current GPU, or for that GPU's null stream.
  struct Drain {
    Moment moment;
    DeviceId gpu{};
    size_t activities = 0;  // How many had been enqueued.
  };
  std::vector<Drain> drains;

 private:
  struct View {
    Time since = 0;
    Time last_barrier = 0;
    TimeMap known;
  };
  struct ThreadLog {
    bool has_run(SiteId site) const { return std::ranges::find(steps, site) != steps.end(); }
    void note_step(SiteId site) {
      if (!has_run(site)) steps.push_back(site);
    }

    std::vector<View> views;
    std::vector<SiteId> steps;  // The atomics and fences that it has run.
    SiteId last_site = kNoSite;
  };

  struct LatestWrite {
    SiteId site = kNoSite;
    GroupId group{};
    RegionId region{};
    bool is_rewriter = false;
    PlainWrites* writes = nullptr;
  };

  ThreadLog& log_of(ThreadId thread);
  const ThreadLog* find_log(ThreadId thread) const;
  bool full() const;
  bool has_run(ThreadId thread, SiteId atomic) const;
  bool wave_fence_between(const Moment& a, const Moment& b) const;
  void add_step(Step step);
  PlainWrites& plain_writes_of(const Access& write);
  void note_plain_write(const Access& write);
  uint32_t region_index(const Region& region);

  std::unordered_map<WaveId, std::vector<ThreadLog>> threads_;
  std::unordered_map<StoreId, uint32_t> writers_;
  std::map<ActivityId, std::set<SiteId>> barriers_;
  std::map<RegionKey, uint32_t> region_indices_;
  std::array<LatestWrite, 16> latest_writes_;  // By site, modulo that.
  size_t views_ = 0;
  bool is_closed_ = false;
};

}  // namespace fenceline
