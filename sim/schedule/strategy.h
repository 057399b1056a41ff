// Every choice that the model leaves open is made by a strategy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/schedule/task.h"

namespace fenceline {

// A task that has spun this often must let all others run before it goes on.
constexpr uint32_t kSpinsPerTurn = 256;

// Something that several steps use.
struct Resource {
  enum class Kind : uint8_t {
    kWord,
    kSeqCstOrder,
    kStreams,   // The order in which work enters one GPU's streams.
    kProgress,  // Which of one GPU's work has ended.
    kRoom,      // One GPU's compute units.
    kMappings,  // Which memory exists, and who may use it.
    kHostObject,
    kBarrier,
    kLaunch,
    kCompletion,
    kEnd,       // Of the run. Every step uses it shared.
    kChannels,  // All pipes and sockets.
  };
  enum class Use : uint8_t {
    kShared,     // Its order matters only against an exclusive use.
    kExclusive,  // Its order matters against any other.
    kSignal,     // These two are not a choice: an await comes after the signals so far.
    kAwait,
  };

  Kind kind = Kind::kWord;
  uint64_t id = 0;
  Use use = Use::kExclusive;

  bool operator==(const Resource&) const = default;
};

// How far a schedule is from simply running each task until it waits.
struct Disturbances {
  uint64_t preemptions = 0;
  uint64_t stale_values = 0;
};

class Strategy {
 public:
  virtual ~Strategy() = default;

  virtual void add(Task& task) = 0;
  // Removes and returns the task to run, or null if there is none.
  virtual Task* next() = 0;

  // Removes and returns all tasks. Another runs them for a time, so the schedule is not its own.
  virtual std::vector<Task*> surrender() {
    std::vector<Task*> tasks;
    while (Task* task = next()) tasks.push_back(task);
    return tasks;
  }
  // One of `count` allowed alternatives. For a load, 0 is the newest store.
  virtual size_t choose(size_t count) = 0;

  // Whether streams that share a hardware queue run one after the other in this schedule.
  virtual bool serializes_queues() const = 0;

  // Whether a step must end wherever it could have had to wait, so that where steps begin and
  // end does not depend on the order of other steps.
  virtual bool needs_stable_steps() const { return false; }

  virtual Disturbances disturbances() const { return {}; }

  // The running step has used `resource`.
  virtual void touch(const Resource& /*resource*/) {}
};

}  // namespace fenceline
