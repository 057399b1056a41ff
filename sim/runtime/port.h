// The runtime's side of the contract with compiled programs.
#pragma once

#include "sim/abi/abi.h"

// Marks what the runtime library offers to programs. Everything else in it is hidden, so that a
// program's instrumented copy of a template never replaces the runtime's own.
#define FENCELINE_EXPORT extern "C" __attribute__((visibility("default")))

FENCELINE_EXPORT fenceline::abi::Port fenceline_port;

namespace fenceline {

// That of the run in progress, or null before it begins and once it is ending.
inline Machine* current_machine() { return fenceline_port.machine; }

}  // namespace fenceline
