// Makes the checks of plain accesses cheaper, with what is known of each when it is compiled.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// No pass that looks for checks may follow.
void quicken_checks(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
