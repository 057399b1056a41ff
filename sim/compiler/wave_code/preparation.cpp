#include "sim/compiler/wave_code/preparation.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "sim/compiler/device/suspension.h"
#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/loops/facts.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

void inline_math(Function& function) {
  constexpr int kDeepest = 8;
  for (int depth = 0; depth < kDeepest; ++depth) {
    bool changed = false;
    for (Instruction* instruction : instructions_of(function)) {
      if (!callee_name(*instruction).starts_with("__oc")) continue;
      InlineFunctionInfo info;
      changed |=
          InlineFunction(cast<CallBase>(*instruction), info, false, nullptr, false).isSuccess();
    }
    if (!changed) return;
    promote_locals(function);
  }
}

bool indexes_local(const Instruction& instruction) {
  const Value* address = getLoadStorePointerOperand(&instruction);
  return address && isa<AllocaInst>(getUnderlyingObject(address, 0));
}

bool unroll(Loop& loop, LoopFacts& facts) {
  Function& function = *loop.getHeader()->getParent();
  const TargetTransformInfo any_target(function.getDataLayout());
  simplifyLoop(&loop, &facts.dominators, &facts.loops, &facts.evolution, &facts.assumptions,
               nullptr, false);
  formLCSSA(loop, facts.dominators, &facts.loops, &facts.evolution);
  UnrollLoopOptions options{};
  options.Count = facts.evolution.getSmallConstantMaxTripCount(&loop);
  return UnrollLoop(&loop, options, &facts.loops, &facts.evolution, &facts.dominators,
                    &facts.assumptions, &any_target, nullptr,
                    false) == LoopUnrollResult::FullyUnrolled;
}

// Wave code has no locals in memory, and a small array needs none once its indices are constants.
void unroll_loops_over_locals(Function& function) {
  constexpr unsigned kMostTrips = 17;
  constexpr unsigned kMostInstructions = 8000;
  if (none_of(instructions(function), indexes_local)) return;
  while (function.getInstructionCount() < kMostInstructions) {
    LoopFacts facts(function);
    const auto loops = facts.loops.getLoopsInPreorder();
    const auto* const found = find_if(loops, [&](const Loop* loop) {
      return loop->isInnermost() &&
             facts.evolution.getSmallConstantMaxTripCount(loop) - 1 < kMostTrips &&
             any_of(loop->blocks(),
                    [](const BasicBlock* block) { return any_of(*block, indexes_local); });
    });
    if (found == loops.end() || !unroll(**found, facts)) break;
  }
  promote_locals(function);
}

void split_into_pieces(MemIntrinsic& bulk) {
  constexpr uint64_t kMostBytes = 64;
  const auto* length = dyn_cast<ConstantInt>(bulk.getLength());
  if (!length || length->isZero() || length->getZExtValue() > kMostBytes) return;
  const uint64_t size = length->getZExtValue();
  const uint64_t piece = MinAlign(size, sizeof(uint64_t));
  Builder builder(&bulk);
  Type* type = builder.getIntNTy(8 * piece);
  const auto at = [&](Value* start, uint64_t index) {
    return builder.CreatePtrAdd(start, builder.getInt64(index * piece));
  };
  SmallVector<Value*> values;
  for (uint64_t i = 0; i < size / piece; ++i) {
    const auto* copy = dyn_cast<MemTransferInst>(&bulk);
    values.push_back(
        copy ? builder.CreateAlignedLoad(type, at(copy->getRawSource(), i), Align(1))
             : builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(bulk).getValue(), type),
                                 ConstantInt::get(type, APInt::getSplat(8 * piece, APInt(8, 1)))));
  }
  for (const auto [i, value] : enumerate(values))
    builder.CreateAlignedStore(value, at(bulk.getRawDest(), i), Align(1));
  bulk.eraseFromParent();
}

// Calls do not change these, so one load of each will do.
void mark_if_of_workgroup(LoadInst& load) {
  const auto is_workgroup = [&](const Value* one) {
    const auto* pointer = dyn_cast<LoadInst>(one);
    return pointer && port_offset_of(*pointer->getPointerOperand(), load.getDataLayout()) ==
                          offsetof(abi::Port, workgroup);
  };
  if (is_workgroup(&load) || is_workgroup(getUnderlyingObject(load.getPointerOperand())))
    load.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load.getContext(), {}));
}

bool is_for_lanes_only(Unit& unit, const Instruction& instruction) {
  const auto site = suspension_site(instruction);
  return isa<UnreachableInst>(instruction) || (site && unit[*site].op == Op::kLeaveWait) ||
         is_contained({"fenceline_trap", "fenceline_unsupported", "fenceline_object_overrun"},
                      callee_name(instruction));
}

void cut_off(BasicBlock& block) {
  changeToUnreachable(&*block.getFirstInsertionPt());
  Builder builder(block.getTerminator());
  call_hook(builder, kLeaveWaveCode, builder.getVoidTy(), {})->setDoesNotReturn();
}

}  // namespace

void prepare_copy(Unit& unit, Function& copy) {
  inline_math(copy);
  for (BasicBlock& block : copy) {
    if (any_of(block, [&](const Instruction& one) { return is_for_lanes_only(unit, one); }))
      cut_off(block);
  }
  EliminateUnreachableBlocks(copy);
  unroll_loops_over_locals(copy);
  for (Instruction* instruction : instructions_of(copy)) {
    if (auto* load = dyn_cast<LoadInst>(instruction)) mark_if_of_workgroup(*load);
    if (auto* bulk = dyn_cast<MemIntrinsic>(instruction)) split_into_pieces(*bulk);
  }
  prepare_for_widening(copy);
}

}  // namespace fenceline::compiler
