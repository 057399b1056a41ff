#include "sim/compiler/loops/waiting.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// A branch that controls more blocks than this is taken to matter.
constexpr size_t kMaxControlledBlocks = 64;

// The instructions of a loop on which given ones depend, through data, control or locals.
class Slice {
 public:
  Slice(Loop& loop, const PostDominatorTree& post_dominators, RoleOf role_of)
      : loop_(loop), post_dominators_(post_dominators), role_of_(role_of) {
    for (BasicBlock* block : loop.blocks()) {
      if (block->getTerminator()->getNumSuccessors() > 1) branches_.push_back(block);
      for (Instruction& instruction : *block) {
        const std::optional<PlainAccess> access = plain_access(instruction);
        if (access && access->to && is_private(access->to))
          writes_.emplace_back(&instruction, access->to);
      }
    }
  }

  void add(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction && loop_.contains(instruction) && members_.insert(instruction).second) {
      blocks_.insert(instruction->getParent());
      pending_.push_back(instruction);
    }
  }

  void add_exits() {
    SmallVector<BasicBlock*> exiting;
    loop_.getExitingBlocks(exiting);
    for (BasicBlock* block : exiting) add(block->getTerminator());
    close();
  }

  void add_all_state() {
    for (PHINode& phi : loop_.getHeader()->phis()) add(&phi);
    for (const auto& [write, pointer] : writes_) add(write);
  }

  void close() {
    do {
      while (!pending_.empty()) visit(*pending_.pop_back_val());
      for (BasicBlock* block : branches_) {
        if (!contains(block->getTerminator()) && matters(*block)) add(block->getTerminator());
      }
    } while (!pending_.empty());
  }

  bool contains(const Instruction* instruction) const { return members_.contains(instruction); }
  const SmallPtrSet<const Instruction*, 16>& members() const { return members_; }
  bool observes() const { return observes_; }

  std::vector<Instruction*> private_writes() const {
    std::vector<Instruction*> writes;
    for (const auto& [write, pointer] : writes_) {
      if (contains(write)) writes.push_back(write);
    }
    return writes;
  }

 private:
  void visit(Instruction& instruction) {
    observes_ |= role_of_(instruction).observes;
    for (Value* operand : instruction.operands()) add(operand);
    const std::optional<PlainAccess> access = plain_access(instruction);
    if (!access || !access->from) return;
    const Value* object = getUnderlyingObject(access->from, 0);
    for (const auto& [write, pointer] : writes_) {
      if (!contains(write) && may_be(object, getUnderlyingObject(pointer, 0), access->from))
        add(write);
    }
  }

  // Whether a read of `read` may see a write to the private object `written`.
  static bool may_be(const Value* read, const Value* written, const Value* pointer) {
    if (read == written || !isa<AllocaInst>(written)) return true;
    if (isa<AllocaInst>(read) || isa<GlobalValue>(read) || isa<llvm::Argument>(read)) return false;
    return is_private(pointer) || PointerMayBeCaptured(written, true, true);
  }

  // Whether the way that the branch goes can change anything in the slice.
  bool matters(BasicBlock& branch) const {
    const DomTreeNode* node = post_dominators_.getNode(&branch)->getIDom();
    BasicBlock* join = node ? node->getBlock() : nullptr;
    if (!join || !loop_.contains(join) ||
        any_of(join->phis(), [&](const PHINode& phi) { return contains(&phi); })) {
      return true;
    }
    SmallPtrSet<BasicBlock*, 16> seen{join};
    SmallVector<BasicBlock*> next(successors(&branch));
    while (!next.empty()) {
      BasicBlock* block = next.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (!loop_.contains(block) || block == loop_.getHeader() || blocks_.contains(block) ||
          seen.size() > kMaxControlledBlocks) {
        return true;
      }
      append_range(next, successors(block));
    }
    return false;
  }

  Loop& loop_;
  const PostDominatorTree& post_dominators_;
  RoleOf role_of_;
  std::vector<BasicBlock*> branches_;
  std::vector<std::pair<Instruction*, Value*>> writes_;
  SmallPtrSet<const Instruction*, 16> members_;
  SmallPtrSet<const BasicBlock*, 16> blocks_;
  SmallVector<Instruction*> pending_;
  bool observes_ = false;
};

bool always_changes(PHINode& phi, BasicBlock* latch) {
  using namespace PatternMatch;
  Value* next = phi.getIncomingValueForBlock(latch);
  const APInt* step = nullptr;
  if (match(next, m_Add(m_Specific(&phi), m_APInt(step)))) return !step->isZero();
  const auto* advance = dyn_cast<GetElementPtrInst>(next);
  return advance && advance->getPointerOperand() == &phi && advance->hasAllConstantIndices() &&
         !advance->hasAllZeroIndices();
}

bool is_atomic_result(Value* value, RoleOf role_of, int depth = 4) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || depth == 0) return false;
  if (role_of(*instruction).atomic) return true;
  return isa<CastInst, PHINode>(instruction) &&
         any_of(instruction->operands(),
                [&](Value* operand) { return is_atomic_result(operand, role_of, depth - 1); });
}

std::string spelling(CmpInst::Predicate predicate) {
  if (predicate == CmpInst::ICMP_EQ) return "==";
  if (predicate == CmpInst::ICMP_NE) return "!=";
  const std::string side = ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate) ? ">" : "<";
  return CmpInst::isNonStrictPredicate(predicate) ? side + "=" : side;
}

void describe_exit(BasicBlock& exiting, const Loop& loop, const DominatorTree& dominators,
                   RoleOf role_of, Waiting& waiting) {
  auto* branch = dyn_cast<BranchInst>(exiting.getTerminator());
  if (!branch) return;
  Value* condition = branch->getCondition();
  bool leaves_if = !loop.contains(branch->getSuccessor(0));
  while (PatternMatch::match(condition, PatternMatch::m_Not(PatternMatch::m_Value(condition)))) {
    leaves_if = !leaves_if;
  }
  auto* compare = dyn_cast<ICmpInst>(condition);
  if (!compare) return;
  CmpInst::Predicate predicate =
      leaves_if ? compare->getPredicate() : compare->getInversePredicate();
  for (const unsigned side : {0, 1}) {
    Value* other = compare->getOperand(1 - side);
    if (is_atomic_result(compare->getOperand(side), role_of) && !is_atomic_result(other, role_of) &&
        dominators.dominates(other, loop.getLoopLatch()->getTerminator())) {
      waiting.test = spelling(predicate);
      waiting.wanted = other;
      return;
    }
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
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
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      const Role role = role_of(instruction);
      if (role.opaque) return {};
      asks |= role.asks;
      if (role.acts) actions.push_back(&instruction);
    }
  }

  Slice slice(loop, post_dominators, role_of);
  slice.add_exits();
  Waiting waiting{.polls = slice.observes(), .awaits = slice.observes() && asks};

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
      return {.polls = waiting.polls, .awaits = waiting.awaits};
    waiting.state.push_back(&phi);
  }
  waiting.possible = waiting.polls || waiting.state.empty() || exiting.empty();
  if (!waiting.possible) return {};
  waiting.private_writes = slice.private_writes();
  for (BasicBlock* block : exiting) {
    if (!waiting.wanted) describe_exit(*block, loop, dominators, role_of, waiting);
  }
  return waiting;
}

SmallPtrSet<const Instruction*, 16> exit_dependencies(Loop& loop,
                                                      const PostDominatorTree& post_dominators,
                                                      RoleOf role_of) {
  Slice slice(loop, post_dominators, role_of);
  slice.add_exits();
  return slice.members();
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
  return waiting.wanted ? to_bits(builder, waiting.wanted) : builder.getInt64(0);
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
