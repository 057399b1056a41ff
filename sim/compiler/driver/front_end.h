// From one source to a native object, by way of clang and the passes.
#pragma once

#include "sim/compiler/driver/cache.h"
#include "sim/compiler/driver/request.h"
#include "sim/compiler/driver/translation.h"

namespace fenceline {

// All that decides how the source is compiled, other than which side.
std::vector<std::string> clang_flags(const Request& request, Language language);

CompiledUnit compile_unit(const Request& request, const Source& source);

// Writes `job.object`, and returns any warnings. Throws CompileError.
std::string run_passes(const Translation& translation);

}  // namespace fenceline
