// The limits that only the operating system can count: processor time, memory and output.
#pragma once

#include <optional>
#include <string>

#include "sim/engine/options.h"

namespace fenceline {

// From now on the process gets SIGPROF after each short stretch of processor time.
void start_ticks();

// The most memory that the process has had resident.
uint64_t peak_memory_mib();

// Says which limit the process is past, and names its flag. It allocates only if there is one.
std::optional<std::string> exceeded_limit(const MachineOptions& limits);

}  // namespace fenceline
