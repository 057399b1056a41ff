// Suspension points: the instructions that a wavefront's lanes carry out together.
#pragma once

#include <optional>

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// The 64-bit operands of abi::Lane. Null stands for one that is not used.
struct Operands {
  llvm::Value* address = nullptr;
  llvm::Value* value = nullptr;
  llvm::Value* compare = nullptr;
};

// Emits a placeholder for a new site, and returns its 64-bit result.
llvm::Value* emit_suspension(Unit& unit, Builder& builder, Site site, Operands operands = {});
std::optional<LocalSite> suspension_site(const llvm::Instruction& instruction);
bool suspends(const llvm::BasicBlock& block);

// Replaces the kernel by a function that takes a pointer to its packed arguments, which it lists.
llvm::Function* make_entry(llvm::Function& kernel, std::vector<Argument>& arguments);
// Makes an entry tell the engine where it is. That takes a coroutine, unless it never suspends.
void make_coroutine(Unit& unit, llvm::Function& entry);

// A function that was not inlined cannot suspend, so its suspension points are refused.
void refuse_suspensions(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
