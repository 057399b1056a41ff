#include "sim/compiler/loops/waiting.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool always_changes(PHINode& phi, BasicBlock* latch) {
  using namespace PatternMatch;
  Value* next = phi.getIncomingValueForBlock(latch);
  const APInt* step = nullptr;
  if (match(next, m_Add(m_Specific(&phi), m_APInt(step)))) return !step->isZero();
  const auto* advance = dyn_cast<GetElementPtrInst>(next);
  return advance && advance->getPointerOperand() == &phi && advance->hasAllConstantIndices() &&
         !advance->hasAllZeroIndices();
}

Value* emit_differs(Builder& builder, Value* a, Value* b) {
  if (!a->getType()->isAggregateType()) {
    return builder.CreateICmpNE(to_integer(builder, builder.CreateFreeze(a)),
                                to_integer(builder, builder.CreateFreeze(b)));
  }
  Value* differs = builder.getFalse();
  for (unsigned i = 0; i < element_count(a->getType()); ++i) {
    differs = builder.CreateOr(differs, emit_differs(builder, builder.CreateExtractValue(a, i),
                                                     builder.CreateExtractValue(b, i)));
  }
  return differs;
}

}  // namespace

Waiting analyze_waiting(Loop& loop, const DominatorTree& dominators,
                        const PostDominatorTree& post_dominators, RoleOf role_of) {
  std::vector<Instruction*> actions;
  bool asks = false;
  bool tells_time = false;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      const Role role = role_of(instruction);
      if (role.opaque) return {};
      asks |= role.asks;
      tells_time |= role.tells_time;
      if (role.acts) actions.push_back(&instruction);
    }
  }

  Slice slice(loop, post_dominators, role_of);
  slice.add_exits();
  Waiting waiting{
      .polls = slice.observes(), .awaits = slice.observes() && asks, .tells_time = tells_time};

  // What decides whether and what it writes counts too: a later iteration might signal.
  for (Instruction* action : actions) slice.add(action);
  slice.close();
  if (waiting.awaits) waiting.counters = find_counters(loop);
  if (none_of(waiting.counters, [&](const SpinCounter& one) { return slice.contains(one.phi); }))
    waiting.counters.clear();
  // Iterations can be skipped only if nothing at all is left of them but the counts.
  if (!waiting.counters.empty()) slice.add_all_state();
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (!slice.contains(&phi) ||
        any_of(waiting.counters, [&](const SpinCounter& one) { return one.phi == &phi; }))
      continue;
    if (always_changes(phi, loop.getLoopLatch()))
      return {.polls = waiting.polls, .awaits = waiting.awaits, .tells_time = tells_time};
    waiting.state.push_back(&phi);
  }
  waiting.possible = waiting.polls || waiting.state.empty() || exiting.empty();
  if (!waiting.possible) return {};
  waiting.private_writes = slice.private_writes();
  // One that only reads has no way to give up.
  waiting.awaits &= tells_time || !actions.empty() || !waiting.state.empty() ||
                    !waiting.counters.empty() || !waiting.private_writes.empty();
  waiting.exit = find_exit_test(loop, dominators, slice, role_of);
  return waiting;
}

SmallPtrSet<const Instruction*, 16> exit_dependencies(Loop& loop,
                                                      const PostDominatorTree& post_dominators,
                                                      RoleOf role_of) {
  Slice slice(loop, post_dominators, role_of);
  slice.add_exits();
  return slice.members();
}

bool moves_with(const Loop& loop, const Value* address) {
  SmallSetVector<const Value*, 8> parts;
  parts.insert(address);
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto* part = dyn_cast<Instruction>(parts[i]);
    if (!part || !loop.contains(part)) continue;
    if (isa<PHINode>(part) && part->getParent() == loop.getHeader()) return true;
    parts.insert_range(part->operand_values());
  }
  return false;
}

Value* emit_unchanged(Builder& builder, const Waiting& waiting, BasicBlock* latch) {
  Value* changed = waiting.possible
                       ? builder.CreateNot(emit_only_counted(builder, waiting.counters, latch))
                       : builder.getTrue();
  for (PHINode* phi : waiting.state) {
    changed =
        builder.CreateOr(emit_differs(builder, phi, phi->getIncomingValueForBlock(latch)), changed);
  }
  return builder.CreateNot(changed);
}

Value* emit_wanted(Builder& builder, const Waiting& waiting) {
  return waiting.exit.wanted ? to_bits(builder, waiting.exit.wanted) : builder.getInt64(0);
}

void track_private_write(Instruction& write) {
  Builder builder(&write);
  Value* changes = builder.getTrue();
  if (auto* store = dyn_cast<StoreInst>(&write)) {
    Value* value = store->getValueOperand();
    changes = emit_differs(builder, value,
                           load_own(builder, value->getType(), store->getPointerOperand()));
  } else if (auto* copy = dyn_cast<MemTransferInst>(&write)) {
    CallInst* comparison =
        call_hook(builder, "memcmp", builder.getInt32Ty(),
                  {to_flat(builder, copy->getRawDest()), to_flat(builder, copy->getRawSource()),
                   to_bits(builder, copy->getLength())});
    mark_own(*comparison);
    changes = builder.CreateIsNotNull(comparison);
  }
  Value* flag = port_field(builder, offsetof(abi::Port, private_change));
  Value* before = load_own(builder, builder.getInt8Ty(), flag);
  store_own(builder, builder.CreateOr(before, builder.CreateZExt(changes, builder.getInt8Ty())),
            flag);
}

BasicBlock* insert_latch(BasicBlock* latch, BasicBlock* header) {
  BasicBlock* block = BasicBlock::Create(header->getContext(), "", header->getParent());
  BranchInst::Create(header, block);
  latch->getTerminator()->replaceSuccessorWith(header, block);
  header->replacePhiUsesWith(latch, block);
  return block;
}

DebugLoc location_of(const Loop& loop) {
  if (const DebugLoc start = loop.getStartLoc(); start && start.getLine() != 0) return start;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      const DebugLoc& location = instruction.getDebugLoc();
      if (location && location.getLine() != 0) return location;
    }
  }
  return {};
}

}  // namespace fenceline::compiler
