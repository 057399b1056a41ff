// Host threads.
#pragma once

#include "sim/runtime/process.h"

namespace fenceline {

// Runs `work` as the last thing that the calling thread does, unless it is its process's first.
void at_end_of_thread(std::function<void()> work);

// Around a fork: in the child, the calling thread's end is that of the process, and nobody joins
// it.
void hide_own_exit(Process& process, bool is_hidden);

}  // namespace fenceline
