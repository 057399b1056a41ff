// The schedules of one version of a program: as written, repaired or weakened.
#pragma once

#include "checkers/explore/runner.h"
#include "checkers/report/collection.h"

namespace fenceline {

struct CheckOptions {
  MachineOptions machine;
  uint64_t schedules = 0;  // 0 for the default, which is lower for a long-running program.
  uint64_t seed = 0;
  uint32_t jobs = 1;
  std::string strategy;  // Empty for the mix.
  bool exhaustive = false;
  std::optional<Schedule> only;  // Runs this one, silently. A fix is still tried on the usual ones.
  std::vector<Suppression> suppressions;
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
  };

  Exploration(Runner& runner, const CheckOptions& options, Version version);

  void run();
  // Gives races their causes, and crashes their lines.
  void explain();
  Report conclude() const;

  Collection collection;
  std::map<uint64_t, Schedule> kept;  // The first, and those that the findings name.

 private:
  bool as_written() const { return version_.changes.empty(); }
  RunRequest request(Schedule schedule, bool first) const;
  bool take(const Schedule& schedule, RunResult result, uint64_t total);
  Schedule seeded(uint64_t index, uint64_t expected_steps) const;
  void sample();
  void search();

  Runner& runner_;
  const CheckOptions& options_;
  Version version_;
  MachineOptions machine_;
  uint64_t count_ = 0;
  std::optional<bool> finished_;
  bool reached_exit_ = false;
};

}  // namespace fenceline
