#include "sim/compiler/wave_code/masks.h"

#include <llvm/IR/IntrinsicInst.h>

#include "sim/compiler/device/convergence.h"
#include "sim/compiler/runtime_access.h"
#include "sim/compiler/wave_code/accesses.h"
#include "sim/compiler/wave_code/arithmetic.h"
#include "sim/compiler/wave_code/engine_calls.h"
#include "sim/compiler/wave_code/preparation.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool only_computes(const Instruction& instruction) {
  if (isa<AllocaInst>(instruction) || instruction.getType()->isVoidTy()) return false;
  return !instruction.mayReadOrWriteMemory() ||
         is_contained(
             {"ldexp", "fenceline_shared_values", "fenceline_trig_preop", "fenceline_widen",
              "fenceline_narrow", "fenceline_narrow_at_random", "fenceline_to_half_towards_zero"},
             callee_name(instruction));
}

bool only_returns(const BasicBlock* block) {
  SmallPtrSet<const BasicBlock*, 4> seen;
  while (block && seen.insert(block).second &&
         none_of(*block, std::mem_fn(&Instruction::mayHaveSideEffects))) {
    if (isa<ReturnInst>(block->getTerminator())) return true;
    block = block->getSingleSuccessor();
  }
  return false;
}

// Lanes that take an edge wait in locals of its target: their mask, and the values of its phis.
class MaskedFunction {
 public:
  MaskedFunction(Unit& unit, Function& original, const LoopInfo& loops, Varying varying)
      : original_(original),
        loops_(loops),
        b_(original.getContext(), std::move(varying)),
        engine_(unit, b_, original) {}

  void emit_into(Function& wide) {
    b_.SetInsertPoint(BasicBlock::Create(wide.getContext(), "", &wide));
    b_.define(*original_.getArg(0), wide.getArg(0));
    for (const BasicBlock& block : original_) {
      waiting_[&block] = b_.CreateAlloca(b_.getInt64Ty());
      for (const PHINode& phi : block.phis())
        waiting_[&phi] =
            b_.CreateAlloca(b_.varies(&phi) ? b_.wide_type(phi.getType()) : phi.getType());
    }
    for (const BasicBlock& block : original_) clear(block);
    b_.CreateStore(load_own(b_, b_.getInt64Ty(), live()), waiting_[&original_.front()]);
    const std::vector<BasicBlock*> order = in_lanes_order(original_, loops_);
    for (std::span rest(order); !rest.empty();) emit_next(rest);
    b_.CreateRetVoid();
  }

 private:
  Value* live() { return b_.wave_field(offsetof(abi::Wave, live)); }
  Value* waiting(const Value& at) {
    AllocaInst* local = waiting_[&at];
    return b_.CreateLoad(local->getAllocatedType(), local);
  }

  // So that nothing seems to live on into a later iteration. A mask is never poison.
  void clear(const BasicBlock& block) {
    b_.CreateStore(b_.getInt64(0), waiting_[&block]);
    for (const PHINode& phi : block.phis()) {
      Type* type = waiting_[&phi]->getAllocatedType();
      b_.CreateStore(
          phi.getType()->isIntegerTy(1) ? Constant::getNullValue(type) : PoisonValue::get(type),
          waiting_[&phi]);
    }
  }

  // Emits the first block, or the whole loop that it heads, and drops that from `rest`.
  void emit_next(std::span<BasicBlock* const>& rest) {
    BasicBlock& block = *rest.front();
    rest = rest.subspan(1);
    const Loop* loop = loops_.isLoopHeader(&block) ? loops_.getLoopFor(&block) : nullptr;
    if (loop && !loop->isLoopSimplifyForm()) throw OnlyForLanes();
    BasicBlock* test = b_.new_block();
    BasicBlock* body = b_.new_block();
    BasicBlock* after = b_.new_block();
    b_.CreateBr(test);
    b_.SetInsertPoint(test);
    b_.begin_block(block);
    b_.active = waiting(block);
    for (const PHINode& phi : block.phis()) b_.define(phi, waiting(phi));
    clear(block);
    b_.CreateCondBr(b_.CreateIsNotNull(b_.active), body, after);
    b_.SetInsertPoint(body);
    done_.insert(&block);
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
      b_.SetCurrentDebugLocation(instruction.getDebugLoc());
      emit(instruction);
    }
    if (!loop) b_.note_skip(b_.GetInsertBlock(), after);
    while (loop && !rest.empty() && loop->contains(rest.front())) emit_next(rest);
    b_.CreateBr(loop ? test : after);
    b_.SetInsertPoint(after);
  }

  void emit(Instruction& instruction) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (intrinsic && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty()) return;
    if (instruction.isTerminator()) return leave(*instruction.getParent());
    if (engine_.emit(instruction) || accesses_.emit(instruction)) return;
    if (!only_computes(instruction) && callee_name(instruction) != kLeaveWaveCode)
      throw OnlyForLanes();
    if (b_.varies(&instruction)) return b_.define(instruction, widen_arithmetic(b_, instruction));
    b_.repeat(instruction);
  }

  void leave(BasicBlock& block) {
    Instruction* end = block.getTerminator();
    if (isa<ReturnInst, UnreachableInst>(end)) return retire(b_.active);
    auto* branch = dyn_cast<BranchInst>(end);
    if (!branch) throw OnlyForLanes();
    Value* first = branch->isConditional() ? b_.active_where(branch->getCondition()) : b_.active;
    go(block, *branch->getSuccessor(0), first);
    if (branch->isConditional())
      go(block, *branch->getSuccessor(1), b_.CreateXor(b_.active, first));
  }

  void retire(Value* lanes) { b_.update(live(), Instruction::And, b_.CreateNot(lanes)); }

  void go(BasicBlock& from, BasicBlock& to, Value* lanes) {
    // A barrier must know at once that they will not come.
    if (only_returns(&to)) return retire(lanes);
    const bool repeats = loops_.isLoopHeader(&to) && loops_.getLoopFor(&to)->contains(&from);
    if (done_.contains(&to) && !repeats) throw OnlyForLanes();
    b_.CreateStore(b_.CreateOr(waiting(to), lanes), waiting_[&to]);
    for (PHINode& phi : to.phis()) {
      Value* given = phi.getIncomingValueForBlock(&from);
      if (isa<UndefValue>(given) && !phi.getType()->isIntegerTy(1)) continue;
      if (!b_.varies(&phi)) {
        b_.CreateStore(
            b_.CreateSelect(b_.CreateIsNotNull(lanes), b_.translated(given), waiting(phi)),
            waiting_[&phi]);
      } else {
        Value* value = b_.wide(given);
        b_.CreateStore(loops_.isLoopHeader(&to) ? value : b_.blend(lanes, value, waiting(phi)),
                       waiting_[&phi]);
      }
    }
  }

  Function& original_;
  const LoopInfo& loops_;
  WaveBuilder b_;
  EngineCalls engine_;
  WaveAccesses accesses_{b_};
  DenseMap<const Value*, AllocaInst*> waiting_;
  SmallPtrSet<const BasicBlock*, 32> done_;
};

}  // namespace

Function* run_under_masks(Unit& unit, Function& prepared, size_t& allowance) {
  const DominatorTree dominators(prepared);
  const LoopInfo loops(dominators);
  Varying varying = find_varying(unit, prepared, dominators, loops);
  // One that never asks which thread it is, is mostly meant for a single one.
  const bool tells_threads_apart = any_of(varying, [](const Value* one) {
    return lane_offset_of(*cast<Instruction>(one)).has_value();
  });
  if (!tells_threads_apart || varying.size() > allowance) return nullptr;
  const size_t cost = varying.size();
  // Nothing refers to it until it is linked.
  Function* wide = Function::Create(prepared.getFunctionType(), GlobalValue::ExternalLinkage, "",
                                    prepared.getParent());
  wide->setAttributes(prepared.getAttributes());
  try {
    MaskedFunction(unit, prepared, loops, std::move(varying)).emit_into(*wide);
    allowance -= cost;
    return wide;
  } catch (const OnlyForLanes&) {
    wide->eraseFromParent();
    return nullptr;
  }
}

}  // namespace fenceline::compiler
