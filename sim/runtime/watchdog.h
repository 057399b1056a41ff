// The limits that only the operating system can count: processor time, memory and output.
#pragma once

#include <optional>

#include "sim/abi/options.h"
#include "sim/model/incident.h"

namespace fenceline {

// From now on the process gets SIGPROF after each short stretch of processor time.
void start_ticks();

// The most memory that the process has had resident.
uint64_t peak_memory_mib();

// Safe in a signal handler.
std::optional<LimitReached> exceeded_limit(const MachineOptions& limits);

}  // namespace fenceline
