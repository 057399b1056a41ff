// The rule for make that -MD asks for. Clang's own would leave out what only the device side reads.
#pragma once

#include "sim/compiler/driver/request.h"

namespace fenceline {

std::string make_rule(const DependencyFlags& flags, const std::string& output, const Source& source,
                      const std::vector<std::string>& headers);

}  // namespace fenceline
