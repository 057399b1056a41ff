// The instructions of a loop on which given ones depend, through data, control or locals.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>

#include <utility>
#include <vector>

namespace fenceline::compiler {

// What an instruction has to do with other threads.
struct Role {
  bool observes = false;  // Its result can differ although its operands do not.
  bool acts = false;      // Others can notice it; the runtime sees whether it changed anything.
  bool opaque = false;    // It may do anything.
  bool atomic = false;
  bool asks = false;  // It reads an atomic, or queries a stream or an event.
  bool tells_time = false;
  bool prints = false;
  bool forwards = false;  // Its result is its first operand, whatever the others are.
};

using RoleOf = llvm::function_ref<Role(llvm::Instruction&)>;

class Slice {
 public:
  Slice(llvm::Loop& loop, const llvm::PostDominatorTree& post_dominators, RoleOf role_of);

  // What these two add has its dependencies in the slice only after `close`.
  void add(llvm::Value* value);
  void add_all_state();
  void close();
  // Adds the branches that leave the loop, and closes the slice.
  void add_exits();

  bool contains(const llvm::Instruction* instruction) const {
    return members_.contains(instruction);
  }
  const llvm::SmallPtrSet<const llvm::Instruction*, 16>& members() const { return members_; }
  bool observes() const { return observes_; }
  std::vector<llvm::Instruction*> private_writes() const;

 private:
  void visit(llvm::Instruction& instruction);
  bool matters(llvm::BasicBlock& branch) const;

  llvm::Loop& loop_;
  const llvm::PostDominatorTree& post_dominators_;
  RoleOf role_of_;
  std::vector<llvm::BasicBlock*> branches_;
  std::vector<std::pair<llvm::Instruction*, llvm::Value*>> writes_;
  llvm::SmallPtrSet<const llvm::Instruction*, 16> members_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> blocks_;
  llvm::SmallVector<llvm::Instruction*> pending_;
  bool observes_ = false;
};

}  // namespace fenceline::compiler
