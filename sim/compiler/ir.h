// Small tools for reading and building IR, which know nothing of the runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace fenceline::compiler {

using Builder = llvm::IRBuilder<>;

llvm::Module& module_of(Builder& builder);

bool is_kernel(const llvm::Function& function);

// The name of the function that the instruction calls directly, or nothing.
llvm::StringRef callee_name(const llvm::Instruction& instruction);

// Of a struct or an array.
unsigned element_count(const llvm::Type* aggregate);
uint64_t element_offset(const llvm::DataLayout& layout, llvm::Type* aggregate, unsigned index);

// A first-class value as an integer of its own width, as 64 bits, and back again.
llvm::Value* to_integer(Builder& builder, llvm::Value* value);
llvm::Value* to_bits(Builder& builder, llvm::Value* value);
llvm::Value* from_bits(Builder& builder, llvm::Value* bits, llvm::Type* type);
llvm::Value* to_flat(Builder& builder, llvm::Value* pointer);

// Puts `value` in place of the instruction, and erases it. A null value stands for poison.
void replace(llvm::Instruction& instruction, llvm::Value* value);

// Continues in a block that runs only if `condition` holds, which is expected to be rare. The
// branch is marked as not the program's own.
void enter_rare_branch(Builder& builder, llvm::Value* condition);

// Runs what `emit` emits only if `condition` holds. Returns its result, or else zero.
llvm::Value* emit_if(Builder& builder, llvm::Value* condition,
                     llvm::function_ref<llvm::Value*()> emit);

// Moves the frame's own locals to the start of the first block, and returns the place after them.
llvm::BasicBlock::iterator gather_locals(llvm::Function& function);

// In a workgroup, as the kernel was compiled.
std::optional<unsigned> most_threads_of(const llvm::Function& kernel);

// A copy of the list, so that a pass may change the function as it goes.
std::vector<llvm::Instruction*> instructions_of(llvm::Function& function);
std::vector<llvm::Function*> definitions_in(llvm::Module& module);

// A name as the source spells it, without parameters.
std::string readable_name(llvm::StringRef symbol);

// It is then also not inlined, and its code is generated the quick way.
void leave_unoptimised(llvm::Function& function);

}  // namespace fenceline::compiler
