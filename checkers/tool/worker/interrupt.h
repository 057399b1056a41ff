// Ctrl-C and the time limit, as a flag that long operations look at.
#pragma once

namespace fenceline {

// From now on SIGINT, SIGTERM and SIGHUP only set the flag.
void catch_interrupts();
// Sets the flag for good after so many seconds, or never for 0.
void interrupt_after(unsigned seconds);
bool has_time_limit();
bool is_out_of_time();
bool interrupted();
// Forgets a signal, and returns whether there was one.
bool acknowledge_interrupt();

// While there is one, the time limit interrupts nothing.
struct Overtime {
  Overtime();
  Overtime(const Overtime&) = delete;
  Overtime& operator=(const Overtime&) = delete;
  ~Overtime();
};

}  // namespace fenceline
