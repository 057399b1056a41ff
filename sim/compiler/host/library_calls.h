// What a host loop that calls other code may still be taken to wait for.
#pragma once

#include <llvm/IR/InstrTypes.h>

#include "sim/compiler/loops/slice.h"

namespace fenceline::compiler {

Role role_on_host(llvm::Instruction& instruction);

// The same for a loop that need not be idle, and so may print.
Role role_in_busy_loop(llvm::Instruction& instruction);

// Code that Fenceline has not compiled may keep state or take input of its own, so a loop that
// calls it is never known to repeat itself. These two let the runtime see such calls.
void mark_instrumented(llvm::Function& function);
void report_if_unknown(llvm::CallBase& call);

}  // namespace fenceline::compiler
