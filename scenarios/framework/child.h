// Runs this same program again, for as long as it shows signs of life.
#pragma once

#include <string>
#include <vector>

namespace fenceline::scenario::detail {

struct ChildOutcome {
  std::vector<std::string> lines;  // Of its standard output and error.
  int status = -1;                 // If it exited.
  int signal = 0;
  bool timed_out = false;
};

// Kills it once it has printed nothing for that long.
ChildOutcome run_self(std::vector<std::string> arguments, int seconds);

}  // namespace fenceline::scenario::detail
