// From addresses in a built program to lines of its source.
#pragma once

#include <filesystem>

#include "sim/abi/site.h"

namespace fenceline {

// The stack for `addresses`, innermost first. Addresses outside the program give no frame.
std::vector<Frame> symbolize(const std::filesystem::path& program,
                             const std::vector<uint64_t>& addresses);

}  // namespace fenceline
