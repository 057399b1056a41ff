// Tells a schedule that waits for a processor from one that waits for something else.
#pragma once

#include <sys/types.h>

namespace fenceline {

// Whether the process, or a child of it, has a thread that is running or ready to.
bool is_runnable(pid_t process);

}  // namespace fenceline
