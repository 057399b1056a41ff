// How instrumented code calls the runtime and reaches its memory.
#pragma once

#include "sim/abi/abi.h"
#include "sim/compiler/ir.h"

namespace fenceline::compiler {

// Calls a function of the runtime.
llvm::CallInst* call_hook(Builder& builder, llvm::StringRef name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);

// A variable that the runtime or the descriptor defines.
llvm::Constant* external_variable(Builder& builder, llvm::StringRef name, size_t size);

// The runtime's own memory. These accesses are marked so that no pass takes them for the program's.
llvm::Value* port_field(Builder& builder, size_t offset);
llvm::Value* lane_field(Builder& builder, size_t offset);
llvm::Value* workgroup_field(Builder& builder, size_t offset);
// Which of the port's bytes the address is, if any.
std::optional<size_t> port_offset_of(const llvm::Value& address, const llvm::DataLayout& layout);
llvm::Value* load_own(Builder& builder, llvm::Type* type, llvm::Value* address);
llvm::StoreInst* store_own(Builder& builder, llvm::Value* value, llvm::Value* address);
bool is_own(const llvm::Instruction& instruction);
void mark_own(llvm::Instruction& instruction);
// The same for memory of the runtime's through which the program's values pass, with their taints.
llvm::Value* load_carried(Builder& builder, llvm::Type* type, llvm::Value* address);
void store_carried(Builder& builder, llvm::Value* value, llvm::Value* address);
bool carries_values(const llvm::Instruction& instruction);

}  // namespace fenceline::compiler
