#include "sim/compiler/wave_code/divergence.h"

#include <llvm/ADT/SetVector.h>

#include "sim/compiler/device/suspension.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// The conditions by which lanes may come to the block on different ways, or in different
// iterations.
SmallVector<const Value*> conditions_before(const BasicBlock& join, const DominatorTree& dominators,
                                            const LoopInfo& loops) {
  const BasicBlock* top = dominators[&join]->getIDom()->getBlock();
  for (const Loop* left = nullptr; (left = loops.getLoopFor(top)) && !left->contains(&join);)
    top = dominators[left->getHeader()]->getIDom()->getBlock();
  SmallSetVector<const BasicBlock*, 16> between;
  between.insert(&join);
  for (size_t i = 0; i < between.size(); ++i) {
    if (between[i] != top) between.insert_range(predecessors(between[i]));
  }
  SmallVector<const Value*> conditions;
  for (const BasicBlock* block : drop_begin(between)) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch && branch->isConditional() &&
        all_of(successors(block), [&](const BasicBlock* next) { return between.contains(next); }))
      conditions.push_back(branch->getCondition());
  }
  return conditions;
}

// Unless that follows from its operands.
std::optional<bool> varies_by_itself(Unit& unit, const Instruction& instruction) {
  if (const auto site = suspension_site(instruction))
    return !is_contained({Op::kBallot, Op::kFirstLane, Op::kShare}, unit[*site].op);
  if (const auto field = lane_offset_of(instruction))
    return field != offsetof(abi::Lane, saturates);
  return std::nullopt;
}

}  // namespace

std::optional<size_t> lane_offset_of(const Instruction& access) {
  const Value* address = getLoadStorePointerOperand(&access);
  if (!address) return std::nullopt;
  const DataLayout& layout = access.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  const auto* lane =
      dyn_cast<LoadInst>(address->stripAndAccumulateConstantOffsets(layout, offset, true));
  if (!lane || port_offset_of(*lane->getPointerOperand(), layout) != offsetof(abi::Port, lane))
    return std::nullopt;
  return offset.getZExtValue();
}

Varying find_varying(Unit& unit, Function& function, const DominatorTree& dominators,
                     const LoopInfo& loops) {
  DenseMap<const Value*, SmallVector<const BasicBlock*>> joins_after;
  for (const BasicBlock& block : function) {
    if (!isa<PHINode>(block.front()) || loops.isLoopHeader(&block)) continue;
    for (const Value* condition : conditions_before(block, dominators, loops))
      joins_after[condition].push_back(&block);
  }

  Varying varying;
  SmallVector<const Instruction*> next;
  const auto add = [&](const Instruction& one) {
    if (varying.insert(&one).second) next.push_back(&one);
  };
  for (const Instruction* instruction : instructions_of(function)) {
    if (varies_by_itself(unit, *instruction).value_or(false)) add(*instruction);
  }
  while (!next.empty()) {
    const Instruction* value = next.pop_back_val();
    for (const User* user : value->users()) {
      if (varies_by_itself(unit, *cast<Instruction>(user)).value_or(true))
        add(*cast<Instruction>(user));
    }
    for (const BasicBlock* join : joins_after.lookup(value)) for_each(join->phis(), add);
  }
  return varying;
}

}  // namespace fenceline::compiler
