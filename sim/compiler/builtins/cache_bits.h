// Loads and stores as the hardware has them, with bits that say which caches they bypass.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

struct CacheBits {
  // The scope of the relaxed atomic that compiles to these bits. None for a plain access.
  std::optional<Scope> scope() const {
    if (glc || (sc0 && sc1)) return Scope::kSystem;
    if (sc0 || sc1) return sc1 ? Scope::kAgent : Scope::kWorkgroup;
    return std::nullopt;
  }
  // On a read-modify-write, the other bits only ask for the old value.
  Scope scope_of_update() const { return sc1 ? Scope::kSystem : Scope::kAgent; }

  bool sc0 = false;
  bool sc1 = false;
  bool glc = false;  // Of GPUs other than MI300, where it serves both wider scopes.
  bool nontemporal = false;
};

struct HardwareAccess {
  llvm::Value* pointer = nullptr;
  llvm::Type* type = nullptr;
  llvm::Value* value = nullptr;  // Null for a load.
  std::optional<Scope> scope;
  bool nontemporal = false;
  // How many bytes from the pointer on are in range, if some may not be. The others read as zeros
  // and are not written.
  llvm::Value* in_range = nullptr;
};

// Returns what a load reads. A wide access with a scope is a run of atomics, of 8 bytes if it is
// aligned to that.
llvm::Value* emit_access(Unit& unit, Builder& builder, const HardwareAccess& access);

// A relaxed read-modify-write. Integers stand for bfloat16 in a floating-point one.
llvm::Value* emit_update(Builder& builder, llvm::AtomicRMWInst::BinOp operation,
                         llvm::Value* pointer, llvm::Value* operand, Scope scope);

}  // namespace fenceline::compiler
