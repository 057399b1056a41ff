// Inline assembly, rewritten as the IR that it stands for.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// An instruction or operand that is not understood is refused.
void lower_assembly(Unit& unit, llvm::Function& function);

std::vector<std::string> supported_mnemonics();

}  // namespace fenceline::compiler
