// Ctrl-C, as a flag that long operations look at.
#pragma once

namespace fenceline {

// From now on SIGINT, SIGTERM and SIGHUP only set the flag.
void catch_interrupts();
bool interrupted();
// Clears the flag, and returns what it was.
bool acknowledge_interrupt();

}  // namespace fenceline
