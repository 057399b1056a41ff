// Names in the system that a run takes, such as a socket's path.
#pragma once

#include "sim/runtime/process.h"

namespace fenceline {

// Schedules then run one at a time, unless the name has the id of the process. `path` is the file
// that the call is about to make, or empty. It is removed at the end, unless it was there before,
// or a program of one process has run to its end.
void note_name(Process& process, const std::string& path);

}  // namespace fenceline
