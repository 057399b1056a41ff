// Advice on a source that clang has rejected.
#pragma once

#include <string>

#include "sim/compiler/driver/hip_headers.h"

namespace fenceline {

// A line to print after clang's messages. Empty unless they miss a name of CUDA's or of ROCm's.
std::string hint_for(const std::string& messages, const HipHeaders& hip);

}  // namespace fenceline
