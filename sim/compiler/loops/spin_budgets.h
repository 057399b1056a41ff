// Loops that poll and count their tries. Iterations that only count need not be run.
#pragma once

#include <vector>

#include "sim/compiler/ir.h"

namespace llvm {
class Loop;
}

namespace fenceline::compiler {

// A variable that goes up or down by a constant, may be reset, and is otherwise only compared.
struct SpinCounter {
  llvm::PHINode* phi = nullptr;
  int64_t step = 0;
  std::vector<llvm::Use*> limits;           // Its uses in comparisons.
  std::vector<llvm::Instruction*> periods;  // Its remainders, as in a check after every 1024 spins.
};

std::vector<SpinCounter> find_counters(const llvm::Loop& loop);

// The rest is emitted at the end of `latch`, which is the loop's only one.

// Whether each counter has done no more than count in this iteration.
llvm::Value* emit_only_counted(Builder& builder, llvm::ArrayRef<SpinCounter> counters,
                               llvm::BasicBlock* latch);
// In how many iterations a comparison may come out differently, or abi::kNoBudget.
llvm::Value* emit_budget(Builder& builder, llvm::ArrayRef<SpinCounter> counters,
                         llvm::BasicBlock* latch);
// Moves the counters on by so many more iterations.
void emit_skip(Builder& builder, llvm::ArrayRef<SpinCounter> counters, llvm::Value* iterations);

}  // namespace fenceline::compiler
