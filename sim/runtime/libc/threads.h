// Host threads.
#pragma once

#include "sim/runtime/process.h"

namespace fenceline {

// Around a fork: in the child, the calling thread's end is that of the process, and nobody joins
// it.
void hide_own_exit(Process& process, bool is_hidden);

}  // namespace fenceline
