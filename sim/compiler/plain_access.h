// Loads, stores, copies and fills, in one form for the host and device passes.
#pragma once

#include <llvm/IR/Instructions.h>
#include <optional>

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// The function whose calls stand for a kernel's plain accesses until these are instrumented.
constexpr const char* kMark = "fenceline.mark";

struct PlainAccess {
  llvm::Value* from = nullptr;  // Null unless it reads.
  llvm::Value* to = nullptr;    // Null unless it writes.
  llvm::Value* size = nullptr;
  llvm::Value* value = nullptr;  // Of a store.
  bool nontemporal = false;
};

// Empty for every other instruction, and for the runtime's own accesses. Atomic and volatile
// loads and stores count, since on private memory they are plain.
std::optional<PlainAccess> plain_access(llvm::Instruction& instruction);

// Whether the pointer is certain to be into a local, a kernel argument or a constant.
bool is_private(const llvm::Value* pointer);

// Whether it is a load whose value is only added to and stored back, as for a profile.
bool is_tally(const llvm::Instruction& instruction);

// The load that a mark or a check on the device is for. Null if it has been simplified away.
llvm::LoadInst* load_after(llvm::Instruction& check);

// Calls `prefix` + "read", "write" or "copy" in the runtime.
void emit_check(Builder& builder, llvm::StringRef prefix, llvm::Value* site,
                const PlainAccess& access);

// The site of a device access that `emit_check` has emitted, or nothing for other instructions.
std::optional<LocalSite> checked_site(const llvm::Instruction& instruction);

}  // namespace fenceline::compiler
