// Makes a twin follow unwritten values. sim/runtime/hooks/taints.cpp has the other side.
#pragma once

#include "sim/compiler/atomics.h"

namespace fenceline::compiler {

// The function must have all its other instrumentation, with suspension points as placeholders.
void track_unwritten(Unit& unit, llvm::Function& twin, Side side, bool is_main = false);

}  // namespace fenceline::compiler
