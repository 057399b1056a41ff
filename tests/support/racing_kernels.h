// Writes HIP programs of random kernels that have no atomics, and in which many threads race.
#pragma once

#include <cstdint>
#include <string>

namespace fenceline::test {

// The program runs the kernel that its argument numbers, and then something else that may meet it:
// a kernel, perhaps after a flag, a copy or a free. It prints a digest of its memory.
std::string racing_kernels(uint32_t seed, int count);

}  // namespace fenceline::test
