// The ways in which a program's process can end, each turned into the end of the run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace fenceline {

// Call once, before forking. From then on a signal that would end the process ends its run first.
void prepare_process();
// What the program has asked for. The runtime's own handlers count as the default.
enum class Disposition : uint8_t { kDefault, kIgnored, kHandled };
Disposition disposition_of(int signal);

// Catches exit, crashes, and the watchdog's limits.
void watch_process();
// A forked child has its parent's handlers, and needs only a stack of its own for them.
void watch_forked_process();

// Ends the run because the computer has refused it memory.
[[noreturn]] void stop_for_memory();

// Lets the calling thread report a stack overflow, for as long as the result is kept.
[[nodiscard]] std::vector<std::byte> install_signal_stack();

// Writes out what the program's C streams have buffered. It takes none of their locks, because a
// run can end with one held: by a thread that never runs again, or a call that a signal stopped.
void flush_streams();

[[noreturn]] void exit_process_now(int status);

}  // namespace fenceline
