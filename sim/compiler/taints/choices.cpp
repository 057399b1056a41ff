#include "sim/compiler/taints/choices.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr size_t kMaxChoiceBlocks = 64;

bool has_no_effect(const Instruction& instruction) {
  if (instruction.isTerminator()) return isa<BranchInst, SwitchInst>(instruction);
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return !instruction.mayHaveSideEffects() || is_own(instruction) ||
         is_arithmetic_call(instruction) || (intrinsic && intrinsic->isAssumeLikeIntrinsic()) ||
         is_contained({"fenceline_read", "fenceline_host_read", "fenceline_object_overrun",
                       "fenceline_host_local", "fenceline_host_local_end"},
                      callee_name(instruction));
}

// `finished` says of each block that has been entered whether all paths from it have been followed.
bool leads_only_to(BasicBlock* join, BasicBlock* from, DenseMap<BasicBlock*, bool>& finished) {
  finished[from] = false;
  for (BasicBlock* next : successors(from)) {
    if (next == join || finished.lookup(next)) continue;
    if (finished.contains(next) || finished.size() > kMaxChoiceBlocks ||
        !all_of(*next, has_no_effect) || !leads_only_to(join, next, finished))
      return false;
  }
  return finished[from] = true;
}

}  // namespace

BasicBlock* join_of_choice(Instruction& branch, const PostDominatorTree& post_dominators) {
  const DomTreeNode* node = post_dominators.getNode(branch.getParent())->getIDom();
  BasicBlock* join = node ? node->getBlock() : nullptr;
  DenseMap<BasicBlock*, bool> finished;
  return join && leads_only_to(join, branch.getParent(), finished) ? join : nullptr;
}

bool is_arithmetic_call(const Instruction& instruction) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return !intrinsic->mayReadOrWriteMemory();
  const StringRef name = callee_name(instruction);
  // The host's math library.
  if (const auto* call = dyn_cast<CallBase>(&instruction);
      call && !name.empty() && !name.starts_with("_Z") &&
      cast<Function>(call->getCalledOperand())->isDeclaration() && call->doesNotThrow() &&
      call->getType()->isFloatingPointTy() && !call->arg_empty() &&
      all_of(call->args(), [](const Value* one) { return one->getType()->isFloatingPointTy(); }))
    return true;
  return name.starts_with("__ocml_") || (name.starts_with("__ockl_") && !name.contains("printf")) ||
         name.starts_with("fenceline_to_") ||
         is_contained({"fenceline_from_fp8", "fenceline_trig_preop", "fenceline_is_private"}, name);
}

}  // namespace fenceline::compiler
