// Simplifies the copy of a kernel from which wave code is made.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// It ends the run, which is then repeated in lane code.
constexpr const char* kLeaveWaveCode = "fenceline_leave_wave_code";

// Inlines math, unrolls loops over small arrays, turns short copies into loads and stores, and cuts
// off what leads to a finding.
void prepare_copy(Unit& unit, llvm::Function& copy);

}  // namespace fenceline::compiler
