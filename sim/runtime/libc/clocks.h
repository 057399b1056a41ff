// The C library's times as virtual time.
#pragma once

#include <ctime>
#include <optional>

#include "sim/schedule/task.h"

namespace fenceline {

Nanoseconds duration_of(const timespec& time);
// The virtual time at which `clock` shows `time`. Empty for no time, or one too far off to come.
std::optional<Nanoseconds> deadline_of(clockid_t clock, const timespec* time);

// The monotonic clock, as the program would read it.
double seconds_now();

}  // namespace fenceline
