// Turns gfx942 IR into instrumented code for the host.
#pragma once

#include "sim/compiler/device/globals.h"

namespace fenceline::compiler {

// Afterwards `device` has the triple and data layout of `host`, and can be linked into it.
DeviceSymbols translate_device(Unit& unit, llvm::Module& device, const llvm::Module& host);

}  // namespace fenceline::compiler
