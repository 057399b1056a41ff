// The happens-before state of a running group and of its threads.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sim/model/thread_registry.h"
#include "sim/support/dcheck.h"

namespace fenceline {

// One clock for each shared scope.
class ClockPerScope {
 public:
  VectorClock& operator[](Scope scope) { return clocks_[raw(scope) - 1]; }
  const VectorClock& operator[](Scope scope) const { return clocks_[raw(scope) - 1]; }

 private:
  std::array<VectorClock, kSharedScopes.size()> clocks_;
};

// Held only by threads that have synchronised on their own; the rest share their group's clock.
struct ThreadState : Pooled<ThreadState> {
  explicit ThreadState(VectorClock clock) : clock(std::move(clock)) {}

  VectorClock clock;
  ClockPerScope fenced;            // What its last release fence of at least this scope published.
  ClockPerScope pending;           // What an acquire fence of at least this scope would gain.
  PayloadId payload = kNoPayload;  // The put that its next signal stands for.
};

struct Group {
  Group(ThreadRegistry& registry, ActivityId activity, uint64_t index, uint32_t size,
        const VectorClock& start)
      : registry(registry),
        id(registry.add_group(activity, index)),
        timeline(registry[activity].timeline),
        device(registry[activity].device),
        size(size),
        wave_size(registry[activity].wave_size()),
        start(start),
        shared(start) {}

  uint32_t waves() const { return (size + wave_size - 1) / wave_size; }
  // One more than the highest index of its threads.
  uint32_t slots() const { return size + (waves() - 1) * (kWaveSize - wave_size); }
  LaneMask lanes_of(uint32_t wave) const {
    return first_lanes(std::min(wave_size, size - wave * wave_size));
  }
  // Mostly of the fill or copy that has prepared the memory, and so asked again and again.
  bool has_started_after(GroupId other) {
    GroupId& known = predecessors[raw(other) % predecessors.size()];
    if (known != other && registry.knows_finished(other, start.before)) known = other;
    return known == other;
  }

  ThreadRegistry& registry;
  GroupId id;
  TimelineId timeline;
  DeviceId device;
  uint32_t size;
  uint32_t wave_size;
  Time now = 1;
  Time last_barrier = 0;  // Kept out of the clocks, so that a barrier need not touch them.
  VectorClock start;      // What the launch knew.
  VectorClock shared;     // What every live thread knows.
  TimeMap with_barrier;   // `shared.before` and the last barrier, once a release has needed them.
  TimeMap seq_cst;        // What workgroup-scope seq_cst fences have put in order.
  std::array<GroupId, 8> predecessors{};
  std::vector<std::unique_ptr<ThreadState>> states;  // Empty until a thread needs one.
  std::vector<LaneMask> with_states;                 // For each wavefront, from then on.
};

// A handle on a running thread.
class Thread {
 public:
  Thread() = default;
  Thread(Group& group, uint32_t index) : group_(&group), index_(index) {
    FENCELINE_DCHECK(index < group.slots());
  }

  Group& group() const { return *group_; }
  ThreadId id() const {
    return {wave_of(group_->id, index_ / kWaveSize), static_cast<uint8_t>(index_ % kWaveSize)};
  }
  uint32_t index() const { return index_; }
  Place place() const { return {group_->device, id()}; }
  Stamp stamp() const { return {lane_bit(id().lane), id().wave, group_->now}; }

  ThreadState* state_if_any() const {
    return group_->states.empty() ? nullptr : group_->states[index_].get();
  }
  ThreadState& state() const {
    if (ThreadState* state = state_if_any()) return *state;
    group_->states.resize(group_->slots());
    group_->with_states.resize(group_->waves());
    group_->with_states[index_ / kWaveSize] |= lane_bit(id().lane);
    return *(group_->states[index_] = std::make_unique<ThreadState>(group_->shared));
  }
  const VectorClock& clock() const {
    const ThreadState* state = state_if_any();
    return state ? state->clock : group_->shared;
  }

  // The stamp's lanes whose event does not happen before this thread's next one.
  LaneMask unordered(Stamp stamp) const {
    if (group_of(stamp.wave) == group_->id) {
      FENCELINE_DCHECK(stamp.time <= group_->now);
      if (stamp.wave == id().wave) stamp.lanes &= ~lane_bit(id().lane);
      stamp.lanes = group_->registry.missed_barrier(stamp, group_->last_barrier);
    } else if (group_->has_started_after(group_of(stamp.wave))) {
      return 0;
    }
    return stamp.lanes == 0 ? 0 : group_->registry.unknown(stamp, clock().before);
  }

 private:
  Group* group_ = nullptr;
  uint32_t index_ = 0;
};

}  // namespace fenceline
