// Finds the comparison that ends a wait, so that a hang can be explained in its terms.
#pragma once

#include <llvm/IR/Dominators.h>

#include <vector>

#include "sim/abi/exit_test.h"
#include "sim/compiler/loops/slice.h"
#include "sim/compiler/unit.h"

namespace fenceline::compiler {

struct FoundTest {
  ExitTest test;
  // The rest is empty unless the test's relation is known.
  llvm::Value* wanted = nullptr;
  std::vector<llvm::Instruction*> reads;  // The atomics whose values it tests.
  llvm::BasicBlock* passed = nullptr;     // The exit, if nothing but the test leads there.
};

// `steering` holds what the loop's exits depend on.
FoundTest find_exit_test(const llvm::Loop& loop, const llvm::DominatorTree& dominators,
                         const Slice& steering, RoleOf role_of);

// Marks the sites of the reads, and tells the runtime of each wait that passes the test.
void announce_exit_test(Unit& unit, const FoundTest& found, LocalSite back_edge);

}  // namespace fenceline::compiler
