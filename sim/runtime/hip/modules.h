// Code objects that the program loads. One from `fenceline cc` is a shared library.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// Null if the file is not one.
const LoadedModule* open_code_object(Process& process, const std::string& path);
// For the current GPU. It fails for null.
hipError_t instantiate_module(Call& call, hipModule_t* module, const LoadedModule* code);

}  // namespace fenceline::hip
