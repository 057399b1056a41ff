#include "sim/compiler/loops/exit_test.h"

#include <llvm/IR/PatternMatch.h>

#include <algorithm>
#include <array>

#include "sim/compiler/atomics.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {
using namespace llvm;
using namespace PatternMatch;

namespace {

// Follows a value back through conversions and merges, to the atomics that it may come from.
void find_reads(Value* value, const Loop& loop, RoleOf role_of, FoundTest& found, int depth = 4) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction) || depth == 0) return;
  if (role_of(*instruction).atomic) return found.reads.push_back(instruction);
  if (!isa<TruncInst, ZExtInst, SExtInst, PHINode>(instruction)) return;
  if (isa<ZExtInst, SExtInst>(instruction)) found.test.read_is_signed = isa<SExtInst>(instruction);
  found.test.read_bits =
      std::min<unsigned>(found.test.read_bits, instruction->getType()->getIntegerBitWidth());
  for (Value* operand : instruction->operands())
    find_reads(operand, loop, role_of, found, depth - 1);
}

Relation relation_of(CmpInst::Predicate predicate) {
  if (predicate == CmpInst::ICMP_EQ) return Relation::kEqual;
  if (predicate == CmpInst::ICMP_NE) return Relation::kNotEqual;
  if (ICmpInst::isGT(predicate)) return Relation::kGreater;
  if (ICmpInst::isGE(predicate)) return Relation::kGreaterOrEqual;
  return ICmpInst::isLT(predicate) ? Relation::kLess : Relation::kLessOrEqual;
}

// The loop ends if `predicate` holds between the two. Either may be what it has read.
FoundTest test_between(Value* left, Value* right, CmpInst::Predicate predicate, const Loop& loop,
                       RoleOf role_of) {
  if (!left->getType()->isIntegerTy() || left->getType()->getIntegerBitWidth() > 64) return {};
  const auto bits = static_cast<uint8_t>(left->getType()->getIntegerBitWidth());
  ExitTest test{.bits = bits, .read_bits = bits, .is_signed = ICmpInst::isSigned(predicate)};
  Value* minuend = nullptr;
  Value* subtrahend = nullptr;
  if (test.is_signed && match(right, m_Zero()) &&
      match(left, m_Sub(m_Value(minuend), m_Value(subtrahend)))) {
    left = minuend;
    right = subtrahend;
    test.wraps = true;
    test.is_signed = false;
  }
  FoundTest on_left{test, right};
  FoundTest on_right{test, left};
  find_reads(left, loop, role_of, on_left);
  find_reads(right, loop, role_of, on_right);
  if (on_left.reads.empty() == on_right.reads.empty()) return {};
  on_left.test.relation = relation_of(predicate);
  on_right.test.relation = relation_of(CmpInst::getSwappedPredicate(predicate));
  return on_left.reads.empty() ? on_right : on_left;
}

// The loop ends if the condition is `leaves_if`. Of several reasons to, this finds the first.
FoundTest test_in(Value* condition, bool leaves_if, const Loop& loop, RoleOf role_of) {
  while (match(condition, m_Not(m_Value(condition)))) leaves_if = !leaves_if;
  if (auto* compare = dyn_cast<ICmpInst>(condition)) {
    return test_between(compare->getOperand(0), compare->getOperand(1),
                        leaves_if ? compare->getPredicate() : compare->getInversePredicate(), loop,
                        role_of);
  }
  std::array<Value*, 2> parts{};
  if (auto* phi = dyn_cast<PHINode>(condition); phi && phi->getParent() != loop.getHeader()) {
    const auto is_test = [&](Value* one) {
      return one != ConstantInt::getBool(phi->getType(), leaves_if);
    };
    if (count_if(phi->incoming_values(), is_test) != 1) return {};
    return test_in(*find_if(phi->incoming_values(), is_test), leaves_if, loop, role_of);
  }
  if (leaves_if ? !match(condition, m_LogicalOr(m_Value(parts[0]), m_Value(parts[1])))
                : !match(condition, m_LogicalAnd(m_Value(parts[0]), m_Value(parts[1]))))
    return {};
  FoundTest first = test_in(parts[0], leaves_if, loop, role_of);
  return first.wanted ? first : test_in(parts[1], leaves_if, loop, role_of);
}

FoundTest test_of(BasicBlock& exiting, const Loop& loop, RoleOf role_of) {
  auto* branch = dyn_cast<BranchInst>(exiting.getTerminator());
  if (!branch) return {};
  bool leaves_if = !loop.contains(branch->getSuccessor(0));
  BasicBlock* exit = branch->getSuccessor(leaves_if ? 0 : 1);
  Value* condition = branch->getCondition();
  while (match(condition, m_Not(m_Value(condition)))) leaves_if = !leaves_if;
  FoundTest found = test_in(condition, leaves_if, loop, role_of);
  // With several reasons to leave, the exit does not show that this test has passed.
  if (found.wanted && isa<ICmpInst>(condition) && exit->getSinglePredecessor()) found.passed = exit;
  return found;
}

bool compares_float_with_zero(const Instruction* instruction) {
  const auto* compare = dyn_cast<FCmpInst>(instruction);
  return compare && compare->isEquality() &&
         any_of(compare->operands(), [](Value* side) { return match(side, m_AnyZeroFP()); });
}

}  // namespace

FoundTest find_exit_test(const Loop& loop, const DominatorTree& dominators, const Slice& steering,
                         RoleOf role_of) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  for (BasicBlock* block : exiting) {
    FoundTest found = test_of(*block, loop, role_of);
    if (found.wanted && dominators.dominates(found.wanted, loop.getLoopLatch()->getTerminator()))
      return found;
  }
  return {{.float_zero = any_of(steering.members(), compares_float_with_zero)}};
}

void announce_exit_test(Unit& unit, const FoundTest& found, LocalSite back_edge) {
  for (const Instruction* read : found.reads) unit[*operation_site(*read)].is_tested = true;
  if (!found.passed) return;
  Builder builder(&*found.passed->getFirstInsertionPt());
  mark_own(*call_hook(builder, "fenceline_wait_passed", builder.getVoidTy(),
                      {emit_site_id(builder, back_edge), to_bits(builder, found.wanted)}));
}

}  // namespace fenceline::compiler
