#include "sim/compiler/loops/growing_counts.h"

#include "sim/compiler/atomics.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

Value* before_resizing(Value* value) {
  while (isa<TruncInst, ZExtInst, SExtInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

// It looks through changes of width.
bool all_uses_of(Value* value, function_ref<bool(const Use&)> accepts) {
  return all_of(value->uses(), [&](const Use& use) {
    return isa<TruncInst, ZExtInst, SExtInst>(use.getUser()) ? all_uses_of(use.getUser(), accepts)
                                                             : accepts(use);
  });
}

// Null unless the value is the result of that operation.
Site* site_giving(Unit& unit, const Value* value, Op op) {
  const auto* instruction = dyn_cast<Instruction>(value);
  const auto site = instruction ? operation_site(*instruction) : std::nullopt;
  return site && unit[*site].op == op ? &unit[*site] : nullptr;
}

// What the use is compared with for equality, or null.
Value* equated_with(const Use& use) {
  auto* compare = dyn_cast<ICmpInst>(use.getUser());
  return compare && compare->isEquality()
             ? before_resizing(compare->getOperand(1 - use.getOperandNo()))
             : nullptr;
}

bool mark_ticket(Unit& unit, const Loop& loop, Value* turn, Value* ticket) {
  Site* read = site_giving(unit, turn, Op::kLoad);
  Site* draw = site_giving(unit, ticket, Op::kRmw);
  if (!read || !draw || !draw->adds() || loop.contains(cast<Instruction>(ticket))) return false;
  const auto is_the_test = [&](const Use& use) {
    return equated_with(use) && loop.contains(cast<Instruction>(use.getUser())) &&
           is_contained({turn, ticket}, equated_with(use));
  };
  const auto is_stored = [&](const Use& use) { return is_stored_value(unit, use); };
  const auto is_used_as_ticket = [&](const Use& use) {
    auto* sum = dyn_cast<BinaryOperator>(use.getUser());
    return is_the_test(use) ||
           (sum && sum->getOpcode() == Instruction::Add && all_uses_of(sum, is_stored));
  };
  if (!all_uses_of(turn, is_used_as_ticket) || !all_uses_of(ticket, is_used_as_ticket))
    return false;
  return read->is_relative = draw->is_relative = true;
}

}  // namespace

bool is_stored_value(Unit& unit, const Use& use) {
  constexpr unsigned kValueOperand = 2;
  return site_giving(unit, use.getUser(), Op::kStore) && use.getOperandNo() == kValueOperand;
}

bool mark_ticket_wait(Unit& unit, const Loop& loop) {
  BasicBlock* exiting = loop.getParentLoop() ? loop.getExitingBlock() : nullptr;
  const auto* branch = exiting ? dyn_cast<BranchInst>(exiting->getTerminator()) : nullptr;
  const auto* test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!test || !test->isEquality()) return false;
  Value* left = before_resizing(test->getOperand(0));
  Value* right = before_resizing(test->getOperand(1));
  return mark_ticket(unit, loop, left, right) || mark_ticket(unit, loop, right, left);
}

std::vector<const PHINode*> mark_heartbeats(Unit& unit, const Loop& loop, RoleOf role_of) {
  std::vector<const PHINode*> earlier;
  const auto is_printed = [&](const Use& use) {
    return role_of(*cast<Instruction>(use.getUser())).prints;
  };
  for (PHINode& last : loop.getHeader()->phis()) {
    Value* beat = before_resizing(last.getIncomingValueForBlock(loop.getLoopLatch()));
    Site* read = site_giving(unit, beat, Op::kLoad);
    const auto tells_of_change = [&](const Use& use) {
      return use.getUser() == &last || equated_with(use) == beat || equated_with(use) == &last ||
             is_printed(use);
    };
    if (!read || !loop.contains(cast<Instruction>(beat)) || !all_uses_of(beat, tells_of_change) ||
        !all_uses_of(&last, tells_of_change))
      continue;
    read->is_relative = true;
    earlier.push_back(&last);
  }
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      Site* read = site_giving(unit, &instruction, Op::kLoad);
      if (read && !instruction.use_empty() && all_uses_of(&instruction, is_printed))
        read->is_relative = true;
    }
  }
  return earlier;
}

}  // namespace fenceline::compiler
