// The schedules of one version of a program: as written, repaired or weakened.
#pragma once

#include "checkers/report/collection.h"
#include "checkers/tool/explore/give_ups.h"
#include "checkers/tool/explore/outputs.h"
#include "checkers/tool/explore/runner.h"

namespace fenceline {

struct CheckOptions {
  MachineOptions machine;
  uint64_t schedules = 0;  // 0 for the default, which is lower for a long-running program.
  uint64_t seed = 0;
  uint32_t jobs = 1;
  std::string strategy;  // Empty for the mix.
  bool exhaustive = false;
  std::optional<Schedule> only;  // Runs this one, silently. A fix is still tried on the usual ones.
  Acceptance accepted;
  // Told what is going on, and how many schedules of how many are done. 0 means an open number.
  std::function<void(std::string_view, uint64_t, uint64_t)> progress = [](auto...) {};
};

class Exploration {
 public:
  struct Version {
    std::string stage = "checking";
    std::vector<Override> changes;  // None for the program as written.
    SiteListing sites = SiteListing::kNone;
    // Sees each result, and returns whether to go on.
    std::function<bool(const RunResult&)> watch = [](const RunResult&) { return true; };
    bool is_edited = false;  // In its source, if not by `changes`.
  };

  Exploration(Runner& runner, const CheckOptions& options, Version version);

  void run();
  // Gives races and deadlocks their causes, and crashes their lines.
  void explain();
  // For races that can fail and have been explained: sees what the program makes of an old value.
  void deliver_stale_values();
  Report conclude() const;
  // Whether a schedule was stopped from outside. More of them would not end either.
  bool was_stopped() const { return stopped_; }

  Collection collection;
  std::map<uint64_t, Schedule> kept;  // The first, and those that the findings name.

 private:
  bool as_written() const { return version_.changes.empty() && !version_.is_edited; }
  RunRequest request(Schedule schedule, bool first) const;
  bool take(Schedule schedule, RunResult result, uint64_t total);
  void compare_with_first(const Schedule& schedule, const RunResult& result);
  Schedule seeded(uint64_t index, uint64_t expected_steps) const;
  void sample();
  void search();
  void give_up_waits();
  void look_for_leftovers();
  void take_causes(uint64_t schedule, std::vector<Finding> explained, bool ended_badly);

  Runner& runner_;
  const CheckOptions& options_;
  Version version_;
  MachineOptions machine_;
  uint64_t count_ = 0;
  std::optional<bool> finished_;
  bool reached_exit_ = false;
  bool goes_on_ = true;
  bool speaks_for_all_ = false;
  uint64_t most_work_ = 0;  // Of one schedule.
  bool stopped_ = false;
  Basis basis_;
  GiveUps give_ups_;
  Outputs outputs_;

  // What the first schedule did, and how later ones fell short of it.
  struct Outcome {
    uint32_t kernels = 0;
    bool failed = false;
  };
  Outcome first_;
  std::vector<Finding> first_explained_;
  bool first_ended_badly_ = false;
  bool ran_fewer_kernels_ = false;
  std::optional<Schedule> first_to_fail_;
};

}  // namespace fenceline
