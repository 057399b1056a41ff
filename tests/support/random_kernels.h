// Writes HIP programs of random kernels, for comparing the ways in which a kernel can be run.
#pragma once

#include <cstdint>
#include <string>

namespace fenceline::test {

// The program runs the kernel that its argument numbers, and prints a digest of all that it has
// written. Most kernels are free of faults. They diverge, loop, share LDS, vote, shuffle, take
// tickets and wait for each other.
std::string random_kernels(uint32_t seed, int count);

}  // namespace fenceline::test
