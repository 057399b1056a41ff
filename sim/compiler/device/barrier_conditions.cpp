#include "sim/compiler/device/barrier_conditions.h"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>

#include "sim/compiler/device/suspension.h"
#include "sim/compiler/plain_access.h"

namespace fenceline::compiler {
using namespace llvm;

void mark_barrier_conditions(Unit& unit, Function& kernel) {
  SmallPtrSet<BasicBlock*, 32> barriers;
  DenseMap<const Instruction*, LocalSite> reads;
  for (Instruction* instruction : instructions_of(kernel)) {
    const auto site = suspension_site(*instruction);
    if (site && unit[*site].op == Op::kBarrier) barriers.insert(instruction->getParent());
    if (site && is_atomic(unit[*site].op)) reads[instruction] = *site;
    if (callee_name(*instruction) == "fenceline_read")
      reads[load_after(*instruction)] = *checked_site(*instruction);
  }
  if (barriers.empty()) return;
  PostDominatorTree post_dominators(kernel);
  ReverseIDFCalculator frontier(post_dominators);
  frontier.setDefiningBlocks(barriers);
  SmallVector<BasicBlock*> branches;
  frontier.calculate(branches);

  SmallVector<Value*> next;
  for (BasicBlock* branch : branches) next.push_back(branch->getTerminator());
  SmallPtrSet<const Instruction*, 32> seen;
  while (!next.empty()) {
    auto* instruction = dyn_cast<Instruction>(next.pop_back_val());
    if (!instruction || !seen.insert(instruction).second) continue;
    if (const auto read = reads.find(instruction); read != reads.end()) {
      unit[read->second].steers_barrier = true;
    } else {
      append_range(next, instruction->operand_values());
    }
  }
}

}  // namespace fenceline::compiler
