// Turns atomics, volatile accesses and fences into sites that the runtime carries out.
#pragma once

#include "sim/compiler/device/suspension.h"

namespace fenceline::compiler {

// Emits the operation of a new site, and returns its 64-bit result.
using EmitOperation = llvm::function_ref<llvm::Value*(Builder&, Site, Operands)>;

enum class Side : uint8_t { kDevice, kHost };

// Does nothing to other instructions, nor to a work-item's volatile accesses to private memory.
void lower_atomic(Unit& unit, llvm::Instruction& instruction, Side side, EmitOperation emit);

// The site of a suspension point, or of an atomic on the host. Its operands follow it in the call.
std::optional<LocalSite> operation_site(const llvm::Instruction& instruction);

llvm::SyncScope::ID scope_id(llvm::LLVMContext& context, Scope scope);
// These two are empty for a name that the model does not have.
std::optional<Scope> scope_named(llvm::StringRef name);
std::optional<Scope> scope_of(const llvm::Instruction& instruction);
// What a refusal calls such a name.
std::string describe_scope(llvm::StringRef name);

}  // namespace fenceline::compiler
