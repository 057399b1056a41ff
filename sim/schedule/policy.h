// A policy gives priorities to the tasks that are ready; the lowest priority runs.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sim/schedule/task.h"

namespace fenceline {

// SplitMix64's finaliser. Unlike <random>'s distributions, it is the same with every library.
constexpr uint64_t scramble(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// The state of one schedule that a policy draws on.
struct RandomGenerator {
  uint64_t seed = 0;
  uint64_t variant = 0;
  uint64_t now = 0;  // The `order` of the task that ran last.
  uint64_t rolls = 0;
  std::vector<DeviceId> devices;    // Those that have had work, by first use.
  std::vector<TimelineId> streams;  // Likewise.

  uint64_t roll() { return scramble(seed ^ scramble(++rolls)); }
  // The same number for the same `key` throughout the schedule.
  uint64_t fixed(uint64_t key) const { return scramble(scramble(seed) + key); }
};

struct Priority {
  uint64_t tier = 0;  // A higher tier runs only when the lower ones cannot.
  uint64_t order = 0;
};

enum class Staleness : uint8_t { kNever, kSometimes, kAlways };

struct Policy {
  std::string_view name;
  Priority (*priority)(const Task& task, RandomGenerator& random);
  Staleness staleness;
  bool change_points;  // PCT: at a few steps, the running task drops below all others.
};

// In the order in which the default mix takes them.
std::span<const Policy> policies();

}  // namespace fenceline
