#include "sim/schedule/policy.h"

#include <algorithm>
#include <array>

namespace fenceline {
namespace {

bool on_gpu(const Task& task) { return task.kind != TaskKind::kHostThread; }

// A random delay whose scale differs between timelines, so that one of them can pull ahead.
uint64_t jitter(const Task& task, RandomGenerator& random) {
  const uint64_t scale = uint64_t{256} << (random.fixed(raw(task.timeline)) % 3);
  return random.now + 1 + random.roll() % scale;
}

// Successive schedules take each of the first 2, then 4, then 8 users in turn as their victim.
template <class Id>
bool is_victim(Id id, std::vector<Id>& users, const RandomGenerator& random) {
  auto found = std::ranges::find(users, id);
  if (found == users.end()) found = users.insert(found, id);
  const uint64_t turn = random.variant % 14 + 2;
  const uint64_t period = std::bit_floor(turn);
  return static_cast<uint64_t>(found - users.begin()) % period == turn - period;
}

Priority in_order(const Task& task, RandomGenerator& /*random*/) { return {0, raw(task.id)}; }

Priority at_random(const Task& task, RandomGenerator& random) { return {0, jitter(task, random)}; }

// Priorities by stream, then workgroup, then wavefront; every other schedule, by task alone.
Priority by_priority(const Task& task, RandomGenerator& random) {
  const uint64_t own = random.fixed(raw(task.id) + (uint64_t{1} << 40));
  if (random.variant % 2 == 1) return {0, own};
  const uint64_t group = random.fixed(raw(task.group) + (uint64_t{2} << 40));
  return {0, random.fixed(raw(task.timeline)) << 44 | (group & 0xffffff) << 20 | (own & 0xfffff)};
}

Priority stall_gpu(const Task& task, RandomGenerator& random) {
  return {on_gpu(task) && is_victim(task.device, random.devices, random), jitter(task, random)};
}

Priority stall_stream(const Task& task, RandomGenerator& random) {
  return {on_gpu(task) && is_victim(task.timeline, random.streams, random), jitter(task, random)};
}

Priority stall_wavefront(const Task& task, RandomGenerator& random) {
  const bool victim = random.fixed(raw(task.id)) % (2 + random.variant % 3) == 0;
  return {task.kind == TaskKind::kWavefront && victim, jitter(task, random)};
}

// The window in which a fast peer overwrites a flag that has not been seen yet.
Priority stall_after_signal(const Task& task, RandomGenerator& random) {
  return {task.just_signalled && task.about_to_poll, jitter(task, random)};
}

// Host threads go first too, so that the GPU in front never lacks work.
Priority run_ahead(const Task& task, RandomGenerator& random) {
  if (!on_gpu(task)) return {0, random.fixed(raw(task.timeline))};
  return {is_victim(task.device, random.devices, random) ? 1U : 2U, jitter(task, random)};
}

// Host threads first, then what is running; the stream that became ready last starts first.
Priority start_late(const Task& task, RandomGenerator& random) {
  if (task.kind == TaskKind::kStream) return {2, ~++random.rolls};
  return {on_gpu(task), random.fixed(raw(task.id))};
}

Priority start_early(const Task& task, RandomGenerator& random) {
  return {!on_gpu(task), jitter(task, random)};
}

constexpr std::array kPolicies{
    Policy{"in-order", in_order, Staleness::kNever, false},
    Policy{"random", at_random, Staleness::kSometimes, false},
    Policy{"stall-gpu", stall_gpu, Staleness::kNever, false},
    Policy{"oldest-value", at_random, Staleness::kAlways, false},
    Policy{"pct", by_priority, Staleness::kSometimes, true},
    Policy{"stall-after-signal", stall_after_signal, Staleness::kNever, false},
    Policy{"run-ahead", run_ahead, Staleness::kNever, false},
    Policy{"start-late", start_late, Staleness::kSometimes, false},
    Policy{"stall-stream", stall_stream, Staleness::kSometimes, false},
    Policy{"stall-wavefront", stall_wavefront, Staleness::kSometimes, false},
    Policy{"start-early", start_early, Staleness::kSometimes, false},
};

}  // namespace

std::span<const Policy> policies() { return kPolicies; }

}  // namespace fenceline
