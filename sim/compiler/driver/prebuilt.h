// A prebuilt ROCm library brings AMD's runtime into the program, where it must not be called.
#pragma once

#include <filesystem>
#include <string>

#include "sim/support/scratch.h"

namespace fenceline {

// Whether the file is the library of HIP or of HSA.
bool is_amds_runtime(const std::filesystem::path& library);

// C source that refuses each call which the program would take from AMD's runtime, because
// Fenceline's lacks it. Empty if the program does not load AMD's.
std::string refusals_for(const std::filesystem::path& program, const ScratchFolder& scratch);

}  // namespace fenceline
