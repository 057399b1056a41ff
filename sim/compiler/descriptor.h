// The table by which the runtime finds a unit's manifest, kernels and variables.
#pragma once

#include "sim/compiler/device/globals.h"
#include "sim/compiler/driver/translation.h"

namespace fenceline::compiler {

// Lays out an abi::Module.
llvm::GlobalVariable* add_descriptor(llvm::Module& module, const Manifest& manifest,
                                     const DeviceSymbols& symbols);

// Tells the runtime where the descriptor is: at start-up, or by a name that it looks up.
void announce_descriptor(const Translation& translation, llvm::Module& module,
                         llvm::GlobalVariable* descriptor);

}  // namespace fenceline::compiler
