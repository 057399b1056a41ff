#include "sim/compiler/device/strided_reads.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "sim/compiler/loops/facts.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool is_read_check(const Instruction& instruction) {
  return callee_name(instruction) == "fenceline_read";
}

// Writes to shared memory, suspensions and traps are all calls by now.
bool only_reads(const Loop& loop) {
  return all_of(loop.blocks(), [](const BasicBlock* block) {
    return all_of(*block, [](const Instruction& one) {
      const auto* call = dyn_cast<CallBase>(&one);
      return !call || is_read_check(one) || isa<MemIntrinsic>(one) ||
             (isa<IntrinsicInst>(one) && call->doesNotAccessMemory());
    });
  });
}

class Hoister {
 public:
  Hoister(LoopFacts& facts, Loop& loop) : facts_(facts), loop_(loop) {}

  void run() {
    if (!loop_.isInnermost() || !loop_.getLoopPreheader() || !loop_.getExitingBlock() ||
        !only_reads(loop_))
      return;
    const unsigned trips = facts_.evolution.getSmallConstantMaxTripCount(&loop_);
    if (trips == 0 || trips > abi::kMaxStridedReads + 1) return;
    for (BasicBlock* block : loop_.blocks()) {
      for (Instruction& one : make_early_inc_range(*block)) {
        if (is_read_check(one)) hoist(cast<CallInst>(one));
      }
    }
  }

 private:
  // How often the block runs, or null if that is not known.
  const SCEV* runs_of(const BasicBlock* block) const {
    ScalarEvolution& evolution = facts_.evolution;
    const SCEV* taken = evolution.getBackedgeTakenCount(&loop_);
    if (isa<SCEVCouldNotCompute>(taken) ||
        !facts_.dominators.dominates(block, loop_.getLoopLatch()))
      return nullptr;
    taken = evolution.getTruncateOrZeroExtend(taken, Type::getInt64Ty(block->getContext()));
    if (!facts_.dominators.dominates(block, loop_.getExitingBlock())) return taken;
    return evolution.getAddExpr(taken, evolution.getOne(taken->getType()));
  }

  void hoist(CallInst& check) const {
    ScalarEvolution& evolution = facts_.evolution;
    const auto* address = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(check.getArgOperand(1)));
    const SCEV* runs = runs_of(check.getParent());
    Value* size = check.getArgOperand(2);
    if (!address || address->getLoop() != &loop_ || !address->isAffine() || !runs ||
        !isa<Constant>(size))
      return;
    const std::array parts{address->getStart(), address->getStepRecurrence(evolution), runs};
    Instruction* before = loop_.getLoopPreheader()->getTerminator();
    SCEVExpander expander(evolution, "strided", false);
    if (!all_of(parts, [&](const SCEV* part) { return expander.isSafeToExpandAt(part, before); }))
      return;

    const auto expand = [&](const SCEV* part) {
      return expander.expandCodeFor(part, part->getType(), before);
    };
    const std::array values{expand(parts[0]), expand(parts[1]), expand(parts[2])};
    Builder builder(before);
    builder.SetCurrentDebugLocation(check.getDebugLoc());
    call_hook(builder, "fenceline_read_strided", builder.getVoidTy(),
              {emit_site_id(builder, *checked_site(check)), values[0], size, values[1], values[2]});
    check.eraseFromParent();
  }

  LoopFacts& facts_;
  Loop& loop_;
};

}  // namespace

void hoist_strided_reads(Function& function) {
  LoopFacts facts(function);
  for (Loop* loop : facts.loops.getLoopsInPreorder()) Hoister(facts, *loop).run();
}

}  // namespace fenceline::compiler
