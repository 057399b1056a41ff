// The limits that only the operating system can count: processor time, memory and output.
#pragma once

#include <optional>

#include "sim/abi/options.h"
#include "sim/model/incident.h"
#include "sim/runtime/process.h"

namespace fenceline {

// From now on the process gets SIGPROF after each short stretch of processor time.
void start_ticks();
void stop_ticks();

// The most memory that the process has had resident, or what all processes share if that is more.
uint64_t peak_memory_mib(const ProcessGroup& group);

// Safe in a signal handler.
std::optional<LimitReached> exceeded_limit(const Process& process);

}  // namespace fenceline
