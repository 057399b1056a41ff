// What each subcommand does once its arguments are parsed. Each returns the exit status.
#pragma once

#include "checkers/fuzz/campaign.h"

namespace fenceline {

struct CheckCommand {
  SubjectSpec subject;
  CheckOptions options;
  std::vector<std::string> suppression_files;
  std::string json;
  std::string replay_folder = "fenceline-replays";

  int run();
  // `subject` names a scenario, or files that hold one.
  int run_scenario();

 protected:
  void prepare();
  void save(const Subject& built, const MachineOptions& machine, CheckResult& result,
            std::string name) const;

 private:
  int check_built(const Subject& built, const std::string& name);
};

struct FuzzCommand : CheckCommand {
  static constexpr uint64_t kDefaultCases = 200;
  static constexpr uint32_t kDefaultSecondsPerCase = 5;

  fuzz::Budget budget;
  bool all = false;

  int run();

 private:
  std::vector<fuzz::Space> choose(std::vector<fuzz::Space> spaces,
                                  const std::vector<std::string>& names) const;
};

struct ListCommand {
  SubjectSpec subject;
  bool names_only = false;

  int run();
};

struct ReplayCommand {
  std::string file;
  std::string json;
  bool steps = false;
  bool gdb = false;
  std::vector<std::string> gdb_arguments;

  int run() const;
};

}  // namespace fenceline
