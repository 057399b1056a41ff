#include "sim/model/synchronize.h"

#include <limits>

#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

// Joins many threads' clocks into one. Neighbours mostly have the same clock, which is skipped.
struct ClockSum {
  void add(const VectorClock& clock) {
    if (clock == last) return;
    last = clock;
    sum.join(last);
  }

  VectorClock& sum;
  VectorClock last;  // One that `sum` includes.
};

void add_last_barrier(Group& group, VectorClock& clock) {
  if (group.last_barrier == 0) return;
  const uint64_t key = group.registry[group.id].left_at
                           ? clock_key::incomplete_barrier(group.timeline, group.id)
                           : clock_key::barrier(group.timeline, group.id);
  if (clock.before != group.shared.before) {
    clock.before = clock.before.with(key, group.last_barrier);
    return;
  }
  if (group.with_barrier.empty()) group.with_barrier = clock.before.with(key, group.last_barrier);
  clock.before = group.with_barrier;
}

// The joined clocks of the lanes, with everything that they have done so far.
VectorClock release_together(const Lanes& lanes) {
  Group& group = lanes.group;
  FENCELINE_DCHECK(lanes.mask != 0 && (lanes.mask & ~group.lanes_of(lanes.wave)) == 0);
  VectorClock clock;
  ClockSum all{clock};
  for_each_lane(lanes.mask, [&](uint32_t lane) { all.add(lanes.thread(lane).clock()); });
  add_last_barrier(group, clock);

  TimeMap own;
  if (lanes.mask == group.lanes_of(lanes.wave)) {
    own = TimeMap(clock_key::wave(group.timeline, wave_of(group.id, lanes.wave)), group.now);
  } else {
    for_each_lane(lanes.mask, [&](uint32_t lane) {
      own = own.with(clock_key::thread(group.timeline, lanes.thread(lane).id()), group.now);
    });
  }
  clock.before = TimeMap::join(own, clock.before);
  // A release publishes the lanes' own past, and nothing that they have yet to do.
  FENCELINE_DCHECK(group.registry.unknown({lanes.mask, wave_of(group.id, lanes.wave), group.now},
                                          clock.before) == 0);
  FENCELINE_DCHECK(group.registry.unknown(
                       {lanes.mask, wave_of(group.id, lanes.wave), group.now + 1}, clock.before) ==
                   lanes.mask);
  ++group.now;
  return clock;
}

void acquire_pending(Thread thread, Scope scope) {
  ThreadState* state = thread.state_if_any();
  if (!state) return;
  for (const Scope level : kSharedScopes) {
    if (level <= scope) state->clock.join(std::exchange(state->pending[level], {}));
  }
}

// A thread that has returned releases nothing to later barriers.
void note_returned_threads(Group& group, std::span<const BarrierArrival> waves) {
  auto& left_at = group.registry[group.id].left_at;
  for (uint32_t wave = 0; wave < waves.size(); ++wave) {
    for_each_lane(group.lanes_of(wave) & ~waves[wave].live, [&](uint32_t lane) {
      if (!left_at) {
        left_at =
            std::make_unique<std::vector<Time>>(group.slots(), std::numeric_limits<Time>::max());
      }
      Time& time = (*left_at)[wave * kWaveSize + lane];
      time = std::min(time, group.last_barrier);
    });
  }
}

template <class Visit>
void for_each_state(Group& group, std::span<const BarrierArrival> waves, const Visit& visit) {
  if (group.states.empty()) return;
  for (uint32_t wave = 0; wave < waves.size(); ++wave) {
    for_each_lane(waves[wave].lanes & group.with_states[wave], [&](uint32_t lane) {
      auto& state = group.states[wave * kWaveSize + lane];
      visit(wave, state);
      if (!state) group.with_states[wave] &= ~lane_bit(lane);
    });
  }
}

bool only_shares_clock(const ThreadState& state) {
  return state.payload == kNoPayload && std::ranges::all_of(kSharedScopes, [&](Scope level) {
           return state.fenced[level].empty() && state.pending[level].empty();
         });
}

// __syncthreads by every live thread: afterwards they all share one clock again.
void full_barrier(Group& group, std::span<const BarrierArrival> waves) {
  note_returned_threads(group, waves);
  ClockSum all{group.shared, group.shared};
  for_each_state(group, waves, [&](uint32_t, auto& state) { all.add(state->clock); });
  FENCELINE_DCHECK(group.last_barrier < group.now);
  group.last_barrier = group.now++;
  group.with_barrier = {};
  if (!group.registry[group.id].left_at) {
    const uint64_t first = clock_key::barrier(group.timeline, group.id);
    group.shared.before = group.shared.before.without(first, first + clock_key::kLastSlot);
  }

  std::array<bool, kMaxWavesPerGroup> has_pending{};
  for_each_state(group, waves, [&](uint32_t wave, auto& state) {
    // Whoever a fence this narrow could reach has just learnt all that it published.
    state->fenced[Scope::kWavefront] = state->fenced[Scope::kWorkgroup] = {};
    has_pending[wave] |=
        !state->pending[Scope::kWavefront].empty() || !state->pending[Scope::kWorkgroup].empty();
    if (only_shares_clock(*state)) return state.reset();
    state->clock = group.shared;
  });
  for (uint32_t wave = 0; wave < waves.size(); ++wave) {
    if (!has_pending[wave]) continue;
    fence({group, wave, waves[wave].lanes}, Order::kAcquire, Scope::kWorkgroup);
  }
}

// s_barrier itself is a relaxed exchange at workgroup scope: only fences make it order memory.
void partial_barrier(Group& group, std::span<const BarrierArrival> waves) {
  const auto fence_all = [&](Order order) {
    for (uint32_t wave = 0; wave < waves.size(); ++wave) {
      if (!waves[wave].fenced || waves[wave].lanes == 0) continue;
      fence({group, wave, waves[wave].lanes}, order, Scope::kWorkgroup);
    }
  };
  fence_all(Order::kRelease);
  VectorClock published;
  ClockSum all{published};
  for_each_state(group, waves,
                 [&](uint32_t, auto& state) { all.add(state->fenced[Scope::kWorkgroup]); });
  for (uint32_t wave = 0; wave < waves.size() && !published.empty(); ++wave) {
    for_each_lane(waves[wave].lanes, [&](uint32_t lane) {
      Thread(group, wave * kWaveSize + lane).state().pending[Scope::kWorkgroup].join(published);
    });
  }
  fence_all(Order::kAcquire);
}

}  // namespace

TimeMap past_of_wavefront(Thread thread) {
  Group& group = thread.group();
  VectorClock clock{thread.clock().before};
  add_last_barrier(group, clock);
  return clock.before.with(clock_key::wave(group.timeline, thread.id().wave), group.now - 1);
}

VectorClock release(Thread thread) {
  const ThreadId id = thread.id();
  return release_together({thread.group(), index_in_group(id.wave), lane_bit(id.lane)});
}

void acquire(Thread thread, const VectorClock& clock) {
  if (!clock.empty()) thread.state().clock.join(clock);
}

void release_into(Releases& heads, Thread thread, Order order, Scope scope) {
  if (releases(order)) return heads.add(thread.place(), scope, release(thread));
  const VectorClock none;
  const ThreadState* state = thread.state_if_any();
  for (const Scope level : kSharedScopes) {
    if (level > scope) break;
    const VectorClock* clock = state ? &state->fenced[level] : &none;
    // A kernel starts with a release fence at agent scope.
    if (clock->empty() && level == Scope::kAgent) clock = &thread.group().start;
    if (!clock->empty()) heads.add_to(instance(thread.place(), level), *clock);
  }
}

void acquire_from(const Releases& heads, Thread thread, Order order, Scope scope) {
  for (const Scope level : kSharedScopes) {
    if (level > scope) break;
    heads.for_each_at(thread.place(), level, [&](const VectorClock& clock) {
      if (clock == thread.group().start) return;
      ThreadState& state = thread.state();
      (acquires(order) ? state.clock : state.pending[level]).join(clock);
    });
  }
}

void fence(const Lanes& lanes, Order order, Scope scope) {
  if (scope == Scope::kThread) return;
  if (acquires(order)) {
    for_each_lane(lanes.mask, [&](uint32_t lane) { acquire_pending(lanes.thread(lane), scope); });
  }
  end_fence(lanes, release_together(lanes), order, scope);
}

void end_fence(const Lanes& lanes, const VectorClock& clock, Order order, Scope scope) {
  for_each_lane(lanes.mask, [&](uint32_t lane) {
    ThreadState& state = lanes.thread(lane).state();
    state.clock = clock;
    for (const Scope level : kSharedScopes) {
      if (releases(order) && level <= scope) state.fenced[level] = clock;
    }
  });
}

void barrier(Group& group, std::span<const BarrierArrival> waves) {
  FENCELINE_DCHECK(waves.size() == group.waves());
  FENCELINE_DCHECK(std::ranges::all_of(
      waves, [](const BarrierArrival& one) { return (one.lanes & ~one.live) == 0; }));
  const bool full = std::ranges::all_of(waves, [](const BarrierArrival& wave) {
    return wave.live == 0 || (wave.fenced && wave.lanes == wave.live);
  });
  if (full) {
    full_barrier(group, waves);
  } else {
    partial_barrier(group, waves);
  }
}

void retire(const Group& group, VectorClock& launch) {
  launch.join(group.shared);
  ClockSum all{launch};
  for (const auto& state : group.states) {
    if (!state) continue;
    // A kernel ends with an acquire fence at agent scope.
    for (const Scope level : kSharedScopes) {
      if (level <= Scope::kAgent) launch.join(state->pending[level]);
    }
    all.add(state->clock);
  }
}

VectorClock complete(VectorClock launch, ThreadRegistry& registry, GroupId last) {
  const TimelineId stream = registry[last].timeline;
  registry.note_finished(last);
  // A stream's work ends in order.
  FENCELINE_DCHECK(time_at(launch.before, clock_key::finished(stream)) <= raw(last));
  const TimeMap before = launch.before.with(clock_key::finished(stream), raw(last));
  return {without_finished_groups(before, before),
          without_finished_groups(std::move(launch.seen), before), std::move(launch.transfers)};
}

}  // namespace fenceline
