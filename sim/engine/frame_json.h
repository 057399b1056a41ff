// Frames travel both in manifests and in findings.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/model/site.h"

namespace fenceline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Frame, file, function, text, line, column, system,
                                                library)

}  // namespace fenceline
