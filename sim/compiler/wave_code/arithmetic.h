// Wave code for the instructions that only compute.
#pragma once

#include "sim/compiler/wave_code/wave_builder.h"

namespace fenceline::compiler {

// Returns the wide result of one that varies. Where the source leaves that open, as for a shift by
// too much, it is what one lane gets on this processor.
llvm::Value* widen_arithmetic(WaveBuilder& builder, llvm::Instruction& instruction);

}  // namespace fenceline::compiler
