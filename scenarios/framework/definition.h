// Declaring a scenario.
#pragma once

#include "run.h"

namespace fenceline::scenario {

struct Definition {
  std::string name;
  std::string summary;
  std::string finding;  // For a known bug: the "kind/cause" that the check reports.
  int least_ranks = 1;
  size_t heap_bytes = device::WorldOptions{}.heap_bytes;
  std::vector<const Parameter*> parameters;
  // Says why these arguments make no sense together, or returns nothing.
  std::string (*refuse)(const Arguments& arguments) = nullptr;
  void (*body)(Run& run) = nullptr;
};

// One of these at namespace scope adds a scenario to the program.
struct Scenario {
  explicit Scenario(Definition definition);
};

namespace detail {

int main(int argc, char** argv);

}  // namespace detail
}  // namespace fenceline::scenario
