// Marks record the source's plain accesses before any optimisation, which may add or drop loads.
#pragma once

#include "sim/compiler/plain_access.h"

namespace fenceline::compiler {

void emit_mark(Builder& builder, const PlainAccess& access);

// Puts a mark before each plain access that is not certain to be private.
void add_marks(llvm::Function& function);

// Promotes locals and removes the marks that turn out to be on them, until nothing changes.
void settle_marks(llvm::Function& function);

// What a mark records, or nothing for any other instruction.
std::optional<PlainAccess> marked_access(llvm::Instruction& instruction);

}  // namespace fenceline::compiler
