// Processes that are copies of another.
#pragma once

#include "sim/runtime/process.h"

namespace fenceline {

// Forks until there are that many, as a launcher would have started them, and returns in each.
void start_ranks(uint32_t count);

// The first steps of a new process's only thread. It returns once that has the turn.
void enter_run(Process& process);

}  // namespace fenceline
