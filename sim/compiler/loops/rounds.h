// Lets a loop that may wait without ever being idle say in what state each of its rounds begins.
// The engine asks for that only while it suspects a livelock.
#pragma once

#include <optional>
#include <vector>

#include "sim/abi/abi.h"
#include "sim/compiler/loops/slice.h"
#include "sim/compiler/unit.h"

namespace fenceline::compiler {

struct Rounds {
  // A variable that steers the loop: all of it, or only its remainder, as in "every 100th time".
  struct Variable {
    llvm::PHINode* phi = nullptr;
    llvm::BinaryOperator* remainder = nullptr;
  };

  abi::LoopId id{};
  llvm::BasicBlock* header = nullptr;
  llvm::SmallVector<llvm::BasicBlock*> exits;
  std::vector<Variable> variables;
  std::vector<llvm::AllocaInst*> locals;  // Those whose accesses the runtime does not see.
};

// Empty if the loop cannot come back to an earlier state, or does not end by what it observes.
// What `role_of` calls opaque is taken to observe and to act.
std::optional<Rounds> plan_rounds(Unit& unit, llvm::Loop& loop,
                                  const llvm::PostDominatorTree& post_dominators, RoleOf role_of);

// It splits the header and the exits, so it comes after all else that is done to the loop.
void emit_rounds(const Rounds& rounds, std::optional<LocalSite> back_edge);

}  // namespace fenceline::compiler
