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
