// Ctrl-C, as a flag that long operations look at.
#pragma once

namespace fenceline {

// From now on SIGINT, SIGTERM and SIGHUP only set the flag.
void catch_interrupts();
// Sets the flag after so many seconds, or never for 0.
void interrupt_after(unsigned seconds);
bool is_out_of_time();
bool interrupted();
// Clears the flag, and returns what it was.
bool acknowledge_interrupt();

}  // namespace fenceline
