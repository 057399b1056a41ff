// Whole-process timing.
#pragma once

#include <string>
#include <vector>

namespace fenceline::bench {

struct Command {
  std::vector<std::string> words;
  int cores = 2;
  int status = 0;  // With which it must exit.
};

struct Cost {
  double seconds = 0;
  double mib = 0;      // Resident at once, in its largest process.
  std::string output;  // Its start.
};

// Throws, with what the command printed, unless it exits as it must.
Cost measure(const Command& command);

// The median of each command's runs. They take turns, so that a noisy minute hits them all.
std::vector<Cost> measure_in_turns(const std::vector<Command>& commands, int runs);

}  // namespace fenceline::bench
