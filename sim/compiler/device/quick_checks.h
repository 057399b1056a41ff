// Makes the checks of plain accesses cheaper, with what is known of each when it is compiled.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Of the hook that checks a plain access. Only a strided read has the last two.
enum CheckOperand : uint8_t { kCheckSite, kCheckAddress, kCheckSize, kCheckStride, kCheckCount };
constexpr unsigned kCheckSource = kCheckStride;  // Of a copy.

// No pass that looks for checks may follow.
void quicken_checks(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
