// Places in device code that give a value a taint or take it away. Each is a `freeze` with
// metadata, so that it means nothing to other passes.
#pragma once

#include <optional>

#include "sim/compiler/ir.h"

namespace fenceline::compiler {

enum class TaintNote : uint8_t {
  kUnsetLocal,  // What a local variable holds before it is set.
  kIssue,       // A memory instruction in assembly.
  kInFlight,    // Its operand is the result of the latest one.
  kWait,        // At most as many of them as its operand says are still in flight.
  kPinned,      // Its operand goes through an asm statement, which no compiler moves above a wait.
};

llvm::Instruction* emit_note(Builder& builder, TaintNote note, llvm::Value* operand);
std::optional<TaintNote> note_of(const llvm::Value& value);

// Clang's -ftrivial-auto-var-init=pattern stores to each local where it is declared. These turn
// those stores into ones of a kUnsetLocal, or remove them.
void note_unset_locals(llvm::Module& module);
void remove_local_patterns(llvm::Module& module);

}  // namespace fenceline::compiler
