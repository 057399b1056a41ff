// A schedule that follows a list of choices, and records the steps that exhaustive search needs.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "sim/schedule/strategy.h"

namespace fenceline {

using Footprint = std::vector<Resource>;

// Whether swapping two adjacent steps could change what either does.
bool conflict(const Footprint& a, const Footprint& b);

// One of several values that a step could take.
struct ValueChoice {
  uint32_t taken = 0;
  uint32_t count = 0;
};

struct ScriptStep {
  TaskId task{};
  std::vector<uint32_t> values;
};

struct RecordedStep {
  TaskId task{};
  std::vector<TaskId> ready;  // All that could have run instead.
  int32_t readied_by = -1;    // The index of the step that made the task ready.
  Footprint footprint;
  std::vector<ValueChoice> values;
};

// A task whose next step has been explored from here, so that taking it first finds nothing new.
struct Sleeper {
  TaskId task{};
  Footprint footprint;
};

struct Script {
  std::vector<ScriptStep> steps;  // The first is the host's, before it first yields.
  std::vector<Sleeper> asleep;    // Just before the last step.
};

// The script that repeats a recording.
Script script_of(const std::vector<RecordedStep>& recording);

class ScriptedStrategy final : public Strategy {
 public:
  // More steps than this are run but not recorded.
  static constexpr size_t kMaxSteps = 20'000;

  // `abandon` must end the run. It is called when only sleeping tasks are left.
  ScriptedStrategy(Script script, std::function<void()> abandon);

  void add(Task& task) override;
  Task* next() override;
  std::vector<Task*> surrender() override {
    incomplete_ = true;
    return Strategy::surrender();
  }
  size_t choose(size_t count) override;
  bool serializes_queues() const override { return false; }
  bool needs_stable_steps() const override { return true; }
  void touch(const Resource& resource) override;

  const std::vector<RecordedStep>& steps() const { return steps_; }
  // The recording is cut short, or the program did not follow the script.
  bool incomplete() const { return incomplete_; }

 private:
  struct Ready {
    Task* task;
    int32_t readied_by;
    uint64_t turn;
  };

  std::map<TaskId, Ready>::iterator pick();

  Script script_;
  std::function<void()> abandon_;
  std::map<TaskId, Ready> ready_;
  std::vector<RecordedStep> steps_;
  uint64_t turns_ = 0;
  bool incomplete_ = false;
};

}  // namespace fenceline
