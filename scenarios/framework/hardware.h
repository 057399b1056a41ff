// Runs a program's scenarios on the machine's own GPUs, each in a process that may hang or crash.
#pragma once

#include "command.h"

namespace fenceline::scenario::detail {

// How some lines of a scenario's output begin.
constexpr const char* kRunMark = "stress run ";  // Before each run.
constexpr const char* kTimeMark = "timed: ";
constexpr const char* kEndMark = "GPUs in use: ";  // Once all runs were right.

// Takes the words after --hardware, and returns the exit status. Throws device::Error for bad
// usage.
int run_on_hardware(const Catalog& catalog, const std::vector<std::string>& words);

}  // namespace fenceline::scenario::detail
