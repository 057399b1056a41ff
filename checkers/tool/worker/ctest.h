// A program that ctest starts gets the whole check, and not the one schedule that it runs by
// itself.
#pragma once

namespace fenceline {

bool is_under_ctest();
// Replaces the process by `fenceline check` of its own program and arguments.
[[noreturn]] void become_check();

}  // namespace fenceline
