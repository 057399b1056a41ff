// Loads from global memory straight to LDS, which only a wait for vmcnt completes.
#pragma once

#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/builtins/cache_bits.h"

namespace fenceline::compiler {

// Whether it has any, as builtins or in assembly. Only then do its waits have work to do.
bool loads_to_lds(llvm::Function& function);

// Marks a builtin that stands for a line of assembly, of which the compiler knows nothing.
void mark_as_assembly(llvm::CallInst& load);

// For a builtin whose operands 1 and 2 are the place in LDS and the size. `source` has its type.
void emit_load_to_lds(BuiltinCall& c, const HardwareAccess& source, llvm::Value* offset);

// For another memory instruction that is certain to count in vmcnt.
void emit_counted(Unit& unit, Builder& builder);

// The wait that the compiler adds if it knows of a load in flight.
void emit_compiler_wait(Unit& unit, Builder& builder, CompilerWait place);

}  // namespace fenceline::compiler
