// What each GPU builtin and library entry point means on the simulator.
#pragma once

#include "sim/compiler/builtins/builtin.h"

namespace fenceline::compiler {

struct BuiltinFamily {
  const char* title;  // Empty for those that are Fenceline's own business.
  std::span<const Builtin> builtins;
};

std::span<const BuiltinFamily> builtin_families();

// Whether a function of this name is translated here, so that any body it has is ignored.
bool is_builtin(llvm::StringRef name);

// Whether it calls a builtin that affects only timing or the optimiser.
bool is_hint(const llvm::Instruction& instruction);

// Translates the call if it is to a builtin, and says whether it was.
bool lower_builtin(Unit& unit, llvm::CallInst& call);

}  // namespace fenceline::compiler
