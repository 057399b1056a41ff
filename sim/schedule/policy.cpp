#include "sim/schedule/policy.h"

#include <algorithm>
#include <array>

namespace fenceline {
namespace {

bool on_gpu(const Task& task) { return task.kind != TaskKind::kHostThread; }

// A random delay whose scale differs between timelines, so that one of them can pull ahead.
uint64_t jitter(const Task& task, Dice& dice) {
  const uint64_t scale = uint64_t{256} << (dice.fixed(raw(task.timeline)) % 3);
  return dice.now + 1 + dice.roll() % scale;
}

// Successive schedules take each of the first 2, then 4, then 8 users in turn as their victim.
template <class Id>
bool is_victim(Id id, std::vector<Id>& users, const Dice& dice) {
  auto found = std::ranges::find(users, id);
  if (found == users.end()) found = users.insert(found, id);
  const uint64_t turn = dice.variant % 14 + 2;
  const uint64_t period = std::bit_floor(turn);
  return static_cast<uint64_t>(found - users.begin()) % period == turn - period;
}

Rank in_order(const Task& task, Dice& /*dice*/) { return {0, raw(task.id)}; }

Rank at_random(const Task& task, Dice& dice) { return {0, jitter(task, dice)}; }

// Priorities by stream, then workgroup, then wavefront; every other schedule, by task alone.
Rank by_priority(const Task& task, Dice& dice) {
  const uint64_t own = dice.fixed(raw(task.id) + (uint64_t{1} << 40));
  if (dice.variant % 2 == 1) return {0, own};
  const uint64_t group = dice.fixed(raw(task.group) + (uint64_t{2} << 40));
  return {0, dice.fixed(raw(task.timeline)) << 44 | (group & 0xffffff) << 20 | (own & 0xfffff)};
}

Rank stall_gpu(const Task& task, Dice& dice) {
  return {on_gpu(task) && is_victim(task.device, dice.devices, dice), jitter(task, dice)};
}

Rank stall_stream(const Task& task, Dice& dice) {
  return {on_gpu(task) && is_victim(task.timeline, dice.streams, dice), jitter(task, dice)};
}

Rank stall_wavefront(const Task& task, Dice& dice) {
  const bool victim = dice.fixed(raw(task.id)) % (2 + dice.variant % 3) == 0;
  return {task.kind == TaskKind::kWavefront && victim, jitter(task, dice)};
}

// The window in which a fast peer overwrites a flag that has not been seen yet.
Rank stall_after_signal(const Task& task, Dice& dice) {
  return {task.just_signalled && task.about_to_poll, jitter(task, dice)};
}

// Host threads go first too, so that the GPU in front never lacks work.
Rank run_ahead(const Task& task, Dice& dice) {
  if (!on_gpu(task)) return {0, dice.fixed(raw(task.timeline))};
  return {is_victim(task.device, dice.devices, dice) ? 1U : 2U, jitter(task, dice)};
}

// Host threads first, then what is running; the stream that became ready last starts first.
Rank start_late(const Task& task, Dice& dice) {
  if (task.kind == TaskKind::kStream) return {2, ~++dice.rolls};
  return {on_gpu(task), dice.fixed(raw(task.id))};
}

Rank start_early(const Task& task, Dice& dice) { return {!on_gpu(task), jitter(task, dice)}; }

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
