// What this computer lets a check use.
#pragma once

#include <cstdint>

namespace fenceline {

constexpr uint32_t kMaxJobs = 256;

uint32_t usable_cores();
// How many schedules can run side by side within `ulimit -n`.
uint64_t jobs_with_enough_files();

// Three quarters of its memory, or of the cap that a control group or ulimit sets.
uint32_t usable_memory_mib();

}  // namespace fenceline
