#include "sim/compiler/device/spare_loads.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/ir.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Triton masks an access to a buffer by giving it this offset.
constexpr uint32_t kOutsideBuffer = 0x8000'0000;

bool is_intrinsic(const Value& value, Intrinsic::ID id) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call && call->getIntrinsicID() == id;
}

bool is_plain_global_load(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  return load ? load->isSimple() && load->getPointerAddressSpace() == kGlobalSpace
              : is_intrinsic(instruction, Intrinsic::amdgcn_raw_ptr_buffer_load);
}

bool involves_other_lanes(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && (call->isConvergent() || callee_name(*call).starts_with("llvm.amdgcn.mbcnt"));
}

bool is_pure(const Instruction& instruction) {
  return !instruction.mayHaveSideEffects() && !instruction.mayReadFromMemory() &&
         !instruction.isTerminator();
}

// All that use the value, or what has been computed from it.
SetVector<Instruction*> reach_of(Instruction& load) {
  SetVector<Instruction*> reach;
  const auto add_users = [&](Instruction& one) {
    for (User* user : one.users()) reach.insert(cast<Instruction>(user));
  };
  add_users(load);
  for (size_t done = 0; done < reach.size();) {
    if (Instruction& next = *reach[done++]; is_pure(next)) add_users(next);
  }
  return reach;
}

// Its questions are about the threads whose index has one bit set.
class SpareThreads {
 public:
  SpareThreads(Function& kernel, unsigned threads) : dominators_(kernel), threads_(threads) {}

  bool can_skip(Instruction& load, unsigned bit) {
    const auto uses_it = [&](Instruction* user) {
      return !is_pure(*user) && !is_skipped(*user, bit);
    };
    return none_of(reach_of(load), uses_it) && has_twins(load, bit);
  }

 private:
  using Condition = std::pair<Value*, bool>;

  // A value for each thread, or none unless it depends on the thread's index alone.
  const std::vector<Constant*>& by_thread(Value& value) {
    if (const auto known = values_.find(&value); known != values_.end()) return known->second;
    return values_[&value] = evaluate(value);
  }

  std::vector<Constant*> evaluate(Value& value) {
    if (auto* constant = dyn_cast<Constant>(&value)) return {threads_, constant};
    const bool is_index = is_intrinsic(value, Intrinsic::amdgcn_workitem_id_x);
    const bool is_first = is_intrinsic(value, Intrinsic::amdgcn_readfirstlane);
    if (!is_index && !is_first && !isa<BinaryOperator, CastInst, CmpInst, SelectInst>(value))
      return {};
    auto& instruction = cast<Instruction>(value);
    if (any_of(instruction.operands(), [&](Value* one) { return by_thread(*one).empty(); }))
      return {};
    std::vector<Constant*> all;
    for (unsigned thread = 0; thread < threads_; ++thread) {
      SmallVector<Constant*> operands;
      for (Value* one : instruction.operands())
        operands.push_back(by_thread(*one)[is_first ? thread - thread % kWaveSize : thread]);
      all.push_back(is_index   ? ConstantInt::get(value.getType(), thread)
                    : is_first ? operands.front()
                               : ConstantFoldInstOperands(&instruction, operands,
                                                          instruction.getDataLayout()));
      if (!all.back()) return {};
    }
    return all;
  }

  template <class Test>
  bool holds_for_all(Value& value, unsigned bit, Test test) {
    const std::vector<Constant*>& all = by_thread(value);
    return !all.empty() && all_of(seq(threads_), [&](unsigned thread) {
      return (thread & bit) == 0 || test(all[thread], all[thread ^ bit]);
    });
  }

  bool never_holds(Condition condition, unsigned bit) {
    using namespace PatternMatch;
    const auto [value, wanted] = condition;
    Value* left = nullptr;
    Value* right = nullptr;
    if (wanted ? match(value, m_LogicalAnd(m_Value(left), m_Value(right)))
               : match(value, m_LogicalOr(m_Value(left), m_Value(right))))
      return never_holds({left, wanted}, bit) || never_holds({right, wanted}, bit);
    return holds_for_all(*value, bit, [&](Constant* own, Constant* /*twin*/) {
      return wanted ? own->isNullValue() : own->isOneValue();
    });
  }

  // Those of the branches that lead to it.
  std::vector<Condition> conditions_of(Instruction& instruction) const {
    std::vector<Condition> all;
    BasicBlock* own = instruction.getParent();
    for (const DomTreeNode* node = dominators_[own]; node; node = node->getIDom()) {
      auto* branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
      for (unsigned side = 0; branch && branch->isConditional() && side < 2; ++side) {
        if (dominators_.dominates(BasicBlockEdge(node->getBlock(), branch->getSuccessor(side)),
                                  own))
          all.emplace_back(branch->getCondition(), side == 0);
      }
    }
    return all;
  }

  bool is_outside_buffer(Value& offset, unsigned bit) {
    if (auto* choice = dyn_cast<SelectInst>(&offset)) {
      return all_of(std::array{true, false}, [&](bool side) {
        return never_holds({choice->getCondition(), side}, bit) ||
               is_outside_buffer(*choice->getOperand(side ? 1 : 2), bit);
      });
    }
    return holds_for_all(offset, bit, [](Constant* own, Constant* /*twin*/) {
      return isa<ConstantInt>(own) && cast<ConstantInt>(own)->isNegative();
    });
  }

  bool is_skipped(Instruction& instruction, unsigned bit) {
    if (is_intrinsic(instruction, Intrinsic::amdgcn_raw_ptr_buffer_store) &&
        is_outside_buffer(*instruction.getOperand(2), bit))
      return true;
    return any_of(conditions_of(instruction),
                  [&](const Condition& one) { return never_holds(one, bit); });
  }

  // Whether the threads without the bit load the same addresses.
  bool has_twins(Instruction& load, unsigned bit) {
    SetVector<Value*> inputs(load.value_op_begin(), load.value_op_end());
    for (const Condition& one : conditions_of(load)) inputs.insert(one.first);
    for (size_t next = 0; next < inputs.size(); ++next) {
      auto* input = dyn_cast<Instruction>(inputs[next]);
      if (!input) continue;
      if (!by_thread(*input).empty()) {
        if (!holds_for_all(*input, bit, std::equal_to())) return false;
      } else if (input->mayWriteToMemory() || (involves_other_lanes(*input) && bit < kWaveSize)) {
        return false;
      } else {
        inputs.insert_range(input->operand_values());
      }
    }
    return true;
  }

  DominatorTree dominators_;
  unsigned threads_;
  std::map<const Value*, std::vector<Constant*>> values_;
};

// Lanes with any of the bits take the value from their twin, and can then pass it on to others.
void copy_from_twin(Instruction& load, unsigned bits) {
  constexpr unsigned kWordBits = 32;
  const SmallVector<Use*> uses(make_pointer_range(load.uses()));
  IRBuilder<> builder(load.getNextNode());
  Value* index = builder.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {});
  Value* twin = builder.CreateShl(builder.CreateAnd(index, (kWaveSize - 1) & ~bits), 2);
  const unsigned size = load.getDataLayout().getTypeSizeInBits(load.getType());
  Type* whole = builder.getIntNTy(size);
  Value* own = to_integer(builder, &load);
  Value* copy = Constant::getNullValue(whole);
  for (unsigned start = 0; start < size; start += kWordBits) {
    Value* word = builder.CreateZExtOrTrunc(builder.CreateLShr(own, start), builder.getInt32Ty());
    word = builder.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute, {twin, word});
    copy = builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(word, whole), start), copy);
  }
  copy = from_bits(builder, copy, load.getType());
  for (Use* use : uses) use->set(copy);
}

void skip_in_threads_with(Instruction& load, unsigned bits) {
  const SetVector<Instruction*> reach = reach_of(load);
  if (bits % kWaveSize != 0 && any_of(make_pointee_range(reach), involves_other_lanes))
    copy_from_twin(load, bits);
  IRBuilder<> builder(&load);
  Value* index = builder.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {});
  Value* loads = builder.CreateIsNull(builder.CreateAnd(index, bits));
  if (!isa<LoadInst>(load))
    return load.setOperand(
        1, builder.CreateSelect(loads, load.getOperand(1), builder.getInt32(kOutsideBuffer)));
  replace(load, emit_if(builder, loads, [&] { return builder.Insert(load.clone()); }));
}

}  // namespace

void remove_spare_loads(Function& kernel) {
  const unsigned threads = most_threads_of(kernel).value_or(0);
  if (!has_single_bit(threads)) return;
  SpareThreads spare(kernel, threads);
  std::vector<std::pair<Instruction*, unsigned>> skips;
  for (Instruction* load : instructions_of(kernel)) {
    unsigned bits = 0;
    for (unsigned bit = 1; bit < threads && is_plain_global_load(*load); bit *= 2)
      bits |= spare.can_skip(*load, bit) ? bit : 0;
    if (bits != 0) skips.emplace_back(load, bits);
  }
  for (const auto& [load, bits] : skips) skip_in_threads_with(*load, bits);
}

}  // namespace fenceline::compiler
