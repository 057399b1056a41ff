// Gives an atomic or a fence in the source another order or scope.
#pragma once

#include <vector>

#include "checkers/tool/fixes/source_text.h"

namespace fenceline {

// Empty unless the call at `place` can be given the whole change, and nothing more.
std::vector<Edit> edit_atomic(const SourceText& source, size_t place, const Change& change);

}  // namespace fenceline
