// How another process asks a run to end, and to deliver what it has found so far.
#pragma once

#include <csignal>

namespace fenceline {

// A run that is between two steps ends on the first. One that is not, as in a blocking call, ends
// on the second.
inline int stop_signal() { return SIGRTMAX - 2; }

}  // namespace fenceline
