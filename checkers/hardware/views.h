// Keeps each wavefront's view, by gfx942's instructions for atomics, fences and barriers.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "checkers/hardware/progress.h"
#include "sim/model/events.h"

namespace fenceline {

// Progress passes through every barrier, every edge between streams and the host, and every read
// of a flag, whatever its order and scope.
class Views {
 public:
  Views(const SiteTable& sites, const ThreadRegistry& registry)
      : sites_(sites), registry_(registry) {}

  void start(ActivityId activity, const TimeMap& known);
  void end(ActivityId activity);

  // For any access, before it is judged. An atomic has then learnt what it is going to.
  std::shared_ptr<const Issued> begin(const Access& access);
  // For an atomic, afterwards.
  void finish(const Access& access);
  // A poll has seen a plain store.
  void learn(const Access& poll, const Issued& store);

  void wait(const Group& group, const LanesAt& lanes);
  void fence(const Group& group, const LanesAt& lanes);
  void barrier(const Group& group, std::span<const LanesAt> arrivals);

  std::shared_ptr<const View> view_of(Thread thread);
  // Whether a read that comes before `later` has got this write to that address.
  bool has_been_read(uintptr_t address, const Stamp& write, const Issued& later) const;

 private:
  struct Open {
    std::shared_ptr<Issued> issued;
    LaneMask lanes = 0;
  };
  struct Wave {
    std::shared_ptr<const View> view;
    Progress pending;                // From reads of flags that may not have returned yet.
    Progress awaited;                // The same, if they will have by its next barrier or signal.
    std::vector<Open> open;          // Plain ones that no event has followed.
    std::shared_ptr<Issued> atomic;  // The one that its lanes are carrying out.
    uint8_t lane = 0;                // Its latest.
  };
  struct Running {
    std::shared_ptr<const View> first;
    std::unordered_map<GroupId, std::vector<Wave>> groups;
    Progress gains;  // From flags.
  };
  struct Message {
    std::shared_ptr<const Issued> by;
    std::vector<StoreId> stores;  // Of its lanes.
    Progress progress;
    Progress fresh;  // For its own workgroup.
    GroupId group;
    TimeMap writes;  // Those to its word that it stands for.
  };
  struct Reading {
    Time at = 0;
    TimeMap writes;
  };
  // What a stream or a host thread has learnt from flags, up to an event of its own.
  struct Gains {
    Stamp until;
    Progress progress;
  };

  bool is_kernel(const Group& group) const { return registry_.activity_of(group.id).kernel; }
  Progress progress_at(const TimeMap& known) const;
  void add_gains(TimelineId timeline, const Stamp& until, Progress progress);
  std::vector<Wave>& waves_of(const Group& group);
  Wave& state_of(const Group& group, WaveId id);
  static void change(Wave& wave, const std::function<void(View&)>& edit);
  TimeMap with_wave(const TimeMap& clock, WaveId wave, Time time) const;
  void reach(Wave& wave, const Group& group, const LanesAt& lanes, bool reads);
  void complete(Wave& wave, WaveId id, Time time);
  void release(Wave& wave, const Group& group, WaveId id, Scope scope);
  void acquire(Wave& wave, WaveId id, Time time, Scope scope);
  std::shared_ptr<const Issued> begin_atomic(Wave& wave, const Access& access);
  const Message* message_read_by(const Access& access) const;
  void read_flag(Wave& wave, const Access& access, const Message& message);
  void note_reading(const Access& read, const TimeMap& writes);
  void publish(const Wave& wave, const Access& access);

  const SiteTable& sites_;
  const ThreadRegistry& registry_;
  std::unordered_map<ActivityId, Running> running_;
  std::map<TimelineId, std::vector<Gains>> gains_;
  std::unordered_map<uintptr_t, std::vector<Message>> messages_;  // The latest, for each 8 bytes.
  std::unordered_map<uintptr_t, std::map<WaveId, Reading>> readings_;  // Each wavefront's latest.
  std::pair<WaveId, Wave*> latest_{};
};

}  // namespace fenceline
