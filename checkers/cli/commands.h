// What each subcommand does once its arguments are parsed. Each returns the exit status.
#pragma once

#include "checkers/explore/check.h"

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

 private:
  void prepare();
  int check_built(const Subject& built, const std::string& name);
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
