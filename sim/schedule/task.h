// What a strategy may know about something that can run.
#pragma once

#include <cstdint>

#include "sim/model/ids.h"

namespace fenceline {

using Nanoseconds = uint64_t;

enum class TaskId : uint32_t {};
enum class TaskKind : uint8_t { kHostThread, kStream, kWavefront };

class Task {
 public:
  Task(TaskId id, TaskKind kind, DeviceId device, TimelineId timeline, GroupId group)
      : id(id), kind(kind), device(device), timeline(timeline), group(group) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  // Runs up to the next point at which the order of tasks can matter. Host threads are resumed
  // on their own stacks instead.
  virtual void step() {}
  // Something that the task waits for may have happened.
  virtual void wake() = 0;

  TaskId id;
  TaskKind kind;
  DeviceId device;  // For a host thread, its current GPU.
  TimelineId timeline;
  GroupId group;

  bool queued = false;          // Handed to the strategy and not yet chosen.
  bool alarm_rang = false;      // That is what woke it last.
  bool just_signalled = false;  // Its last atomic was a write.
  bool about_to_poll = false;   // Its next step begins with an atomic read.

  // Polls since the strategy last put it behind all others, which it does at kSpinsPerTurn. A long
  // loop that does not poll sets that number at once.
  uint32_t spins = 0;

  Nanoseconds busy_until = 0;  // How far its own polling has taken virtual time.

  Nanoseconds time_held =
      0;  // Skipped while it was ready, and so no part of its loops' iterations.

  // For the strategy's own use.
  uint64_t era = 0;
  uint64_t demotion = 0;
};

}  // namespace fenceline
