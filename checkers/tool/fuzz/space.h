// What can vary between the runs of one scenario, and one choice of all of it.
#pragma once

#include "checkers/tool/worker/protocol.h"

namespace fenceline::fuzz {

struct Dimension {
  std::string name;
  int fallback = 0;
  int least = 0;
  int most = 0;
  std::vector<std::string> choices;
};

struct Space {
  // The machine's dimensions come first, and the scenario's own parameters after them.
  enum Index : uint8_t { kGpus, kComputeUnits, kHardwareQueues, kFirstParameter };

  std::string scenario;
  bool known_bug = false;
  std::vector<Dimension> dimensions;
};

struct Case {
  std::vector<int> values;  // By dimension.
  Schedule schedule;
};

// Reads a program's answer to --describe. No case is larger than `machine`.
std::vector<Space> parse_spaces(const std::string& description, const MachineOptions& machine);

// The same for the same arguments, whatever was generated before. Case 0 has the defaults.
// RapidCheck has global state, so only one thread at a time may call this.
Case generate(const Space& space, uint64_t seed, uint64_t index);

std::vector<std::string> arguments_of(const Space& space, const Case& one);
MachineOptions machine_of(const Case& one, MachineOptions limits);
FuzzedCase describe(const Space& space, const Case& one, uint64_t index, Disturbances disturbances);

}  // namespace fenceline::fuzz
