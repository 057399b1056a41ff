// Finds the private state that steers a loop. If an iteration leaves it unchanged and changes
// nothing shared, the loop is waiting.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "sim/compiler/loops/exit_test.h"
#include "sim/compiler/loops/slice.h"
#include "sim/compiler/loops/spin_budgets.h"
#include "sim/compiler/unit.h"

namespace llvm {
class DominatorTree;
class Loop;
class PostDominatorTree;
}  // namespace llvm

namespace fenceline::compiler {

struct Waiting {
  bool possible = false;
  bool polls = false;   // Its exits depend on something that it observes.
  bool awaits = false;  // It polls and asks, and may have a bound.
  bool tells_time = false;
  std::vector<SpinCounter> counters;  // If there are any, `state` is all the rest.
  std::vector<llvm::PHINode*> state;
  std::vector<llvm::Instruction*> private_writes;  // To state that lives in memory.
  FoundTest exit;
};

Waiting analyze_waiting(llvm::Loop& loop, const llvm::DominatorTree& dominators,
                        const llvm::PostDominatorTree& post_dominators, RoleOf role_of);

// The instructions of the loop on which its exits depend.
llvm::SmallPtrSet<const llvm::Instruction*, 16> exit_dependencies(
    llvm::Loop& loop, const llvm::PostDominatorTree& post_dominators, RoleOf role_of);

// Whether the address depends on what one iteration hands to the next.
bool moves_with(const llvm::Loop& loop, const llvm::Value* address);

// At the end of `latch`: whether the next iteration starts in the state that this one did, counters
// aside.
llvm::Value* emit_unchanged(Builder& builder, const Waiting& waiting, llvm::BasicBlock* latch);
llvm::Value* emit_wanted(Builder& builder, const Waiting& waiting);

// Makes the write set the port's private_change if it changes anything.
void track_private_write(llvm::Instruction& write);

// Puts a new block on the back edge, and returns it.
llvm::BasicBlock* insert_latch(llvm::BasicBlock* latch, llvm::BasicBlock* header);

// Where the source has the loop.
llvm::DebugLoc location_of(const llvm::Loop& loop);

}  // namespace fenceline::compiler
