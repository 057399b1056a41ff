#include "sim/compiler/loops/spin_budgets.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/abi/abi.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

// The constant that the instruction adds, or 0.
int64_t step_of(Instruction& instruction) {
  const APInt* amount = nullptr;
  if (match(&instruction, m_Add(m_Value(), m_APInt(amount)))) return amount->getSExtValue();
  return match(&instruction, m_Sub(m_Value(), m_APInt(amount))) ? -amount->getSExtValue() : 0;
}

// The N of a remainder by N that is only tested for its first or last value, or else 0.
uint64_t period_of(Instruction& instruction) {
  const APInt* operand = nullptr;
  uint64_t period = 0;
  if (match(&instruction, m_IRem(m_Value(), m_APInt(operand)))) period = operand->getZExtValue();
  if (match(&instruction, m_And(m_Value(), m_APInt(operand))) && operand->isMask())
    period = operand->getZExtValue() + 1;
  const auto tests_an_end = [&](User* user) {
    const auto* test = dyn_cast<ICmpInst>(user);
    const auto* end =
        test && test->isEquality() ? dyn_cast<ConstantInt>(test->getOperand(1)) : nullptr;
    return end && (end->isZero() || end->getZExtValue() == period - 1);
  };
  return all_of(instruction.users(), tests_an_end) ? period : 0;
}

std::optional<SpinCounter> counter_of(PHINode& phi, const Loop& loop) {
  if (!phi.getType()->isIntegerTy() || phi.getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  SpinCounter counter{&phi};
  SmallPtrSet<Value*, 8> forms{&phi};
  SmallVector<Instruction*> next{&phi};
  while (!next.empty()) {
    for (Use& use : next.pop_back_val()->uses()) {
      auto& user = *cast<Instruction>(use.getUser());
      if (!loop.contains(&user) || forms.contains(&user)) continue;
      const int64_t step = step_of(user);
      const bool merges = isa<PHINode>(user) && user.getParent() != loop.getHeader();
      if (isa<ICmpInst>(user)) {
        counter.limits.push_back(&use);
      } else if (period_of(user) != 0) {
        counter.periods.push_back(&user);
      } else if (merges || isa<ZExtInst, SExtInst>(user) || (step != 0 && counter.step == 0)) {
        if (step != 0) counter.step = step;
        forms.insert(&user);
        next.push_back(&user);
      } else {
        return std::nullopt;
      }
    }
  }
  const bool compares_itself = any_of(counter.limits, [&](const Use* use) {
    return forms.contains(use->getUser()->getOperand(1 - use->getOperandNo()));
  });
  const bool fits = counter.step != 0 && !compares_itself &&
                    (counter.periods.empty() || counter.step == 1) &&
                    forms.contains(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  return fits ? std::optional(counter) : std::nullopt;
}

Value* emit_advance(Builder& builder, const SpinCounter& counter, BasicBlock* latch) {
  return builder.CreateSub(counter.phi->getIncomingValueForBlock(latch), counter.phi);
}

Value* emit_distance_to_limit(Builder& builder, const Use& use, int64_t step) {
  auto& test = *cast<ICmpInst>(use.getUser());
  Value* low = use.get();
  Value* high = test.getOperand(1 - use.getOperandNo());
  if (step < 0) std::swap(low, high);
  Value* ahead =
      test.isSigned() ? builder.CreateICmpSLE(low, high) : builder.CreateICmpULE(low, high);
  Value* steps = builder.CreateUDiv(to_bits(builder, builder.CreateSub(high, low)),
                                    builder.getInt64(std::abs(step)));
  return builder.CreateSelect(ahead, steps, builder.getInt64(abi::kNoBudget));
}

// A wait that is made to give up goes straight to its limit, past the periodic checks on the way.
Value* emit_distance_to_period(Builder& builder, Instruction& remainder, bool has_limit) {
  const uint64_t period = period_of(remainder);  // Before it gets another user.
  Value* place = to_bits(builder, &remainder);
  Value* steps = builder.CreateSelect(builder.CreateIsNull(place), place,
                                      builder.CreateSub(builder.getInt64(period - 1), place));
  if (!has_limit) return steps;
  Value* hurried =
      load_own(builder, builder.getInt8Ty(), port_field(builder, offsetof(abi::Port, hurried)));
  return builder.CreateSelect(builder.CreateIsNull(hurried), steps,
                              builder.getInt64(abi::kNoBudget));
}

}  // namespace

std::vector<SpinCounter> find_counters(const Loop& loop) {
  std::vector<SpinCounter> counters;
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (auto counter = counter_of(phi, loop)) counters.push_back(std::move(*counter));
  }
  return counters;
}

Value* emit_only_counted(Builder& builder, ArrayRef<SpinCounter> counters, BasicBlock* latch) {
  Value* only = builder.getTrue();
  for (const SpinCounter& counter : counters) {
    Value* advance = emit_advance(builder, counter, latch);
    Value* stepped =
        builder.CreateICmpEQ(advance, ConstantInt::getSigned(advance->getType(), counter.step));
    only = builder.CreateAnd(builder.CreateOr(builder.CreateIsNull(advance), stepped), only);
  }
  return only;
}

// Only the comparisons that an iteration makes count, so each notes its distance as it is made.
Value* emit_budget(Builder& builder, ArrayRef<SpinCounter> counters, BasicBlock* latch) {
  Type* type = builder.getInt64Ty();
  Value* budget = builder.getInt64(abi::kNoBudget);
  for (const SpinCounter& counter : counters) {
    BasicBlock& entry = latch->getParent()->front();
    Value* nearest = Builder(&entry, entry.begin()).CreateAlloca(type);
    Builder at_start(&*counter.phi->getParent()->getFirstInsertionPt());
    store_own(at_start, builder.getInt64(abi::kNoBudget), nearest);
    const auto note = [&](Builder& at, Value* distance) {
      store_own(at,
                at.CreateBinaryIntrinsic(Intrinsic::umin, load_own(at, type, nearest), distance),
                nearest);
    };
    for (const Use* limit : counter.limits) {
      Builder at(cast<Instruction>(limit->getUser()));
      note(at, emit_distance_to_limit(at, *limit, counter.step));
    }
    for (Instruction* remainder : counter.periods) {
      Builder at(remainder->getNextNode());
      note(at, emit_distance_to_period(at, *remainder, !counter.limits.empty()));
    }
    Value* own =
        builder.CreateBinaryIntrinsic(Intrinsic::umin, budget, load_own(builder, type, nearest));
    budget = builder.CreateSelect(builder.CreateIsNull(emit_advance(builder, counter, latch)),
                                  budget, own);
  }
  return budget;
}

void emit_skip(Builder& builder, ArrayRef<SpinCounter> counters, Value* iterations) {
  BasicBlock* latch = builder.GetInsertBlock();
  for (const SpinCounter& counter : counters) {
    Value* more = builder.CreateMul(emit_advance(builder, counter, latch),
                                    builder.CreateZExtOrTrunc(iterations, counter.phi->getType()));
    counter.phi->setIncomingValueForBlock(
        latch, builder.CreateAdd(counter.phi->getIncomingValueForBlock(latch), more));
  }
}

}  // namespace fenceline::compiler
