// Every way in which one thread's events come to happen before another's.
#pragma once

#include <span>

#include "sim/model/group.h"
#include "sim/model/releases.h"

namespace fenceline {

// Unscoped halves, for host threads, launches and locks.
VectorClock release(Thread thread);
void acquire(Thread thread, const VectorClock& clock);

// What the thread knows, and what its wavefront did up to its previous atomic instruction.
TimeMap past_of_wavefront(Thread thread);

// The write half of an atomic: adds the thread's release, or its earlier release fences.
void release_into(Releases& heads, Thread thread, Order order, Scope scope);

// The read half of an atomic. A relaxed one leaves what it found for a later acquire fence.
void acquire_from(const Releases& heads, Thread thread, Order order, Scope scope);

// Lanes of one wavefront that run an instruction together.
struct Lanes {
  Group& group;
  uint32_t wave;
  LaneMask mask;

  Thread thread(uint32_t lane) const { return {group, wave * kWaveSize + lane}; }
};

// The lanes synchronise with each other too, so a relaxed fence is a wave barrier.
void fence(const Lanes& lanes, Order order, Scope scope);

// The last step of a fence: the lanes take `clock`, and a release publishes it up to its scope.
void end_fence(const Lanes& lanes, const VectorClock& clock, Order order, Scope scope);

struct BarrierArrival {
  LaneMask lanes = 0;  // Those at the barrier.
  LaneMask live = 0;   // Those that have not returned.
  bool fenced = false;
};

// Completes a barrier, given one arrival for each wavefront of the group.
void barrier(Group& group, std::span<const BarrierArrival> waves);

// Adds what an ending group knows to its launch's clock.
void retire(const Group& group, VectorClock& launch);

// The clock of a stream whose groups up to `last` have all retired into `launch`.
VectorClock complete(VectorClock launch, ThreadRegistry& registry, GroupId last);

}  // namespace fenceline
