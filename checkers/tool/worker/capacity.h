// What this computer lets a check use.
#pragma once

#include <cstdint>

namespace fenceline {

constexpr uint32_t kMaxJobs = 256;

uint32_t usable_cores();

// Three quarters of its memory, or of the cap that a control group or ulimit sets.
uint32_t usable_memory_mib();

}  // namespace fenceline
