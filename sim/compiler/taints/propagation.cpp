#include "sim/compiler/taints/propagation.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/abi/abi.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

Value* emit_later(Builder& builder, Value* a, Value* b) {
  if (!a || !b || a == b) return a ? a : b;
  return builder.CreateSelect(builder.CreateICmpUGT(a, b), a, b);
}

// The greatest of the origins, marked as computed unless it is 0. Null without any.
Value* emit_computed_origin(Builder& builder, ArrayRef<Taint> inputs) {
  Value* origin = nullptr;
  for (const Taint& input : inputs) origin = emit_later(builder, origin, input.origin);
  if (all_of(inputs, [](const Taint& input) { return !input || input.computed; })) return origin;
  static_assert(abi::kComputed == 1U << 31, "the sign of a negated origin is that bit");
  return builder.CreateOr(origin, builder.CreateAnd(builder.CreateNeg(origin), abi::kComputed));
}

// This is how LLVM repeats the byte of a memset, when it moves a local into a register.
bool repeats_byte(const Instruction& instruction) {
  using namespace PatternMatch;
  Value* byte = nullptr;
  const APInt* factor = nullptr;
  return match(&instruction, m_Mul(m_ZExt(m_Value(byte)), m_APInt(factor))) &&
         byte->getType()->isIntegerTy(8) && factor->getBitWidth() % 8 == 0 &&
         *factor == APInt::getSplat(factor->getBitWidth(), APInt(8, 1));
}

// The taint of one instruction's result. It is emitted before the instruction.
class Rule : Builder {
 public:
  Rule(const Taints& taints, Instruction& instruction)
      : Builder(&instruction),
        instruction_(instruction),
        layout_(instruction.getDataLayout()),
        type_(bits_type(instruction.getType(), layout_)) {
    for (Value* operand : instruction.operands()) inputs_.push_back(taints.of(operand));
  }

  Taint emit() {
    if (none_of(inputs_, [](const Taint& input) { return bool{input}; })) return {};
    switch (instruction_.getOpcode()) {
      case Instruction::Freeze: return inputs_[0];
      case Instruction::BitCast:
      case Instruction::ZExt:
      case Instruction::SExt:
        return {CreateCast(cast<CastInst>(instruction_).getOpcode(), bits(0), type_),
                inputs_[0].origin, inputs_[0].computed};
      case Instruction::Trunc:
      case Instruction::PtrToInt:
      case Instruction::IntToPtr:
      case Instruction::AddrSpaceCast: return moved(CreateZExtOrTrunc(bits(0), type_));
      case Instruction::And: return masked(operand(0), operand(1));
      case Instruction::Or: return masked(CreateNot(operand(0)), CreateNot(operand(1)));
      case Instruction::Xor: return computed(CreateOr(bits(0), bits(1)));
      case Instruction::Mul: return product();
      case Instruction::Shl:
      case Instruction::LShr:
      case Instruction::AShr:
        if (inputs_[1]) break;
        return moved(CreateFreeze(
            CreateBinOp(cast<BinaryOperator>(instruction_).getOpcode(), bits(0), operand(1))));
      case Instruction::Select: return selected();
      case Instruction::ExtractElement:
        return inputs_[1] ? whole() : moved(CreateExtractElement(bits(0), operand(1)));
      case Instruction::InsertElement:
        return inputs_[2] ? whole() : moved(CreateInsertElement(bits(0), bits(1), operand(2)));
      case Instruction::ShuffleVector: return shuffled();
      case Instruction::ExtractValue: return extracted();
      case Instruction::InsertValue: return inserted();
      default: break;
    }
    return by_element();
  }

 private:
  Value* operand(unsigned index) const { return instruction_.getOperand(index); }
  Value* bits(unsigned index) const {
    return inputs_[index] ? inputs_[index].bits
                          : Constant::getNullValue(bits_type(operand(index)->getType(), layout_));
  }
  Value* origin(unsigned index) { return inputs_[index] ? inputs_[index].origin : getInt32(0); }

  Taint moved(Value* result) {
    Value* latest = nullptr;
    for (const Taint& input : inputs_) latest = emit_later(*this, latest, input.origin);
    Taint taint = emit_taint(*this, result, latest);
    taint.computed = all_of(inputs_, [](const Taint& input) { return !input || input.computed; });
    return taint;
  }
  Taint computed(Value* result) { return {result, emit_computed_origin(*this, inputs_), true}; }
  Taint whole() { return emit_computed(*this, instruction_.getType(), inputs_); }

  // An element of a vector depends on the same element of each vector operand.
  Taint by_element() {
    const auto* vector = dyn_cast<FixedVectorType>(type_);
    Value* tainted = nullptr;
    for (const Taint& input : inputs_) {
      if (!input) continue;
      const auto* own = dyn_cast<FixedVectorType>(input.bits->getType());
      if (!vector || !own || own->getNumElements() != vector->getNumElements()) return whole();
      Value* one = CreateIsNotNull(input.bits);
      tainted = tainted ? CreateOr(tainted, one) : one;
    }
    return computed(CreateSExt(tainted, type_));
  }

  // A written bit of one operand that is not in `kept` decides the result alone.
  Taint masked(Value* kept_by_first, Value* kept_by_second) {
    if (!inputs_[0] || !inputs_[1])
      return moved(inputs_[0] ? CreateAnd(bits(0), kept_by_second)
                              : CreateAnd(bits(1), kept_by_first));
    return moved(CreateOr(CreateAnd(bits(0), CreateOr(bits(1), kept_by_second)),
                          CreateAnd(bits(1), kept_by_first)));
  }

  // An integer factor of 0 is a mask too.
  Taint product() {
    if (repeats_byte(instruction_)) return moved(CreateMul(bits(0), operand(1)));
    const auto counts = [&](unsigned index) {
      return CreateIsNotNull(CreateOr(bits(index), operand(index)));
    };
    Value* tainted = CreateAnd({CreateIsNotNull(CreateOr(bits(0), bits(1))), counts(0), counts(1)});
    Taint taint =
        emit_taint(*this, CreateSExt(tainted, type_), emit_computed_origin(*this, inputs_));
    taint.computed = true;
    return taint;
  }

  Taint selected() {
    Value* chosen = CreateSelect(operand(0), bits(1), bits(2));
    const bool by_lane = operand(0)->getType()->isVectorTy();
    if (by_lane && !inputs_[0]) return moved(chosen);
    if (by_lane) return moved_or_computed(CreateOr(chosen, CreateSExt(bits(0), type_)));
    return emit_union(*this, {chosen, CreateSelect(operand(0), origin(1), origin(2))},
                      emit_computed(*this, instruction_.getType(), {inputs_[0]}));
  }
  Taint moved_or_computed(Value* result) {
    inputs_[0].origin = emit_computed_origin(*this, {inputs_[0]});
    return moved(result);
  }

  Taint shuffled() {
    const ArrayRef<int> sources = cast<ShuffleVectorInst>(instruction_).getShuffleMask();
    SmallVector<Constant*> defined;
    for (const int source : sources)
      defined.push_back(ConstantInt::getSigned(type_->getScalarType(), source < 0 ? 0 : -1));
    SmallVector<int> valid;
    for (const int source : sources) valid.push_back(std::max(source, 0));
    return moved(
        CreateAnd(CreateShuffleVector(bits(0), bits(1), valid), ConstantVector::get(defined)));
  }

  // The bits of an aggregate are one integer, laid out as in memory.
  uint64_t shift_of(ArrayRef<unsigned> path) const {
    uint64_t offset = 0;
    Type* aggregate = operand(0)->getType();
    for (const unsigned index : path) {
      offset += element_offset(layout_, aggregate, index);
      aggregate = ExtractValueInst::getIndexedType(aggregate, index);
    }
    return 8 * offset;
  }
  Taint extracted() {
    const uint64_t shift = shift_of(cast<ExtractValueInst>(instruction_).getIndices());
    return moved(from_bits(*this, CreateLShr(bits(0), shift), type_));
  }
  Taint inserted() {
    const uint64_t shift = shift_of(cast<InsertValueInst>(instruction_).getIndices());
    Value* part = to_integer(*this, bits(1));
    const APInt place = APInt::getBitsSet(type_->getIntegerBitWidth(), shift,
                                          shift + part->getType()->getIntegerBitWidth());
    return moved(CreateOr(CreateAnd(bits(0), ~place), CreateShl(CreateZExt(part, type_), shift)));
  }

  Instruction& instruction_;
  const DataLayout& layout_;
  Type* type_;
  SmallVector<Taint, 4> inputs_;
};

}  // namespace

Type* bits_type(Type* type, const DataLayout& layout) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return FixedVectorType::get(bits_type(vector->getElementType(), layout),
                                vector->getNumElements());
  return IntegerType::get(type->getContext(),
                          std::max<uint64_t>(layout.getTypeSizeInBits(type), 1));
}

Value* emit_any(Builder& builder, Value* bits) {
  const auto* constant = dyn_cast<Constant>(bits);
  return constant ? builder.getInt1(!constant->isNullValue())
                  : builder.CreateIsNotNull(to_integer(builder, bits));
}

Taint emit_taint(Builder& builder, Value* bits, Value* origin) {
  Value* any = emit_any(builder, bits);
  if (const auto* known = dyn_cast<ConstantInt>(any))
    return known->isZero() ? Taint{} : Taint{bits, origin};
  return {bits, builder.CreateSelect(any, origin, builder.getInt32(0))};
}

Taint emit_computed(Builder& builder, Type* type, ArrayRef<Taint> inputs) {
  Value* origin = emit_computed_origin(builder, inputs);
  if (!origin) return {};
  Type* bits = bits_type(type, module_of(builder).getDataLayout());
  Value* all = builder.CreateSExt(builder.CreateIsNotNull(origin), bits->getScalarType());
  if (auto* vector = dyn_cast<FixedVectorType>(bits))
    all = builder.CreateVectorSplat(vector->getNumElements(), all);
  return {all, origin, true};
}

Taint emit_union(Builder& builder, const Taint& a, const Taint& b) {
  if (!a || !b) return a ? a : b;
  return {builder.CreateOr(a.bits, b.bits), emit_later(builder, a.origin, b.origin),
          a.computed && b.computed};
}

bool only_moves(const Instruction& instruction) {
  return isa<PHINode, SelectInst, FreezeInst, BitCastInst, ZExtInst, SExtInst, TruncInst,
             PtrToIntInst, IntToPtrInst, AddrSpaceCastInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst, ExtractValueInst, InsertValueInst>(instruction) ||
         instruction.isShift() || instruction.getOpcode() == Instruction::And ||
         instruction.getOpcode() == Instruction::Or || repeats_byte(instruction);
}

void Taints::spread(Value& source, function_ref<bool(Instruction&)> flows) {
  SmallVector<Value*> next{&source};
  while (!next.empty()) {
    Value* value = next.pop_back_val();
    if (!value->getType()->isSized() || !reached_.insert(value).second) continue;
    for (User* user : value->users()) {
      if (flows(*cast<Instruction>(user))) next.push_back(user);
    }
  }
}

void Taints::propagate(Instruction& instruction) {
  if (!may_be_tainted(&instruction)) return;
  auto* phi = dyn_cast<PHINode>(&instruction);
  if (!phi) return set(instruction, Rule(*this, instruction).emit());
  Builder builder(phi);
  const Taint taint{builder.CreatePHI(bits_type(phi->getType(), phi->getDataLayout()), 2),
                    builder.CreatePHI(builder.getInt32Ty(), 2)};
  phis_.emplace_back(phi, taint);
  set(instruction, taint);
}

void Taints::complete_phis() {
  for (const auto& [phi, own] : phis_) {
    for (const auto& [value, block] : zip(phi->incoming_values(), phi->blocks())) {
      const Taint incoming = of(value);
      for (const auto& [part, given] :
           {std::pair{own.bits, incoming.bits}, {own.origin, incoming.origin}})
        cast<PHINode>(part)->addIncoming(given ? given : Constant::getNullValue(part->getType()),
                                         block);
    }
  }
}

std::vector<Instruction*> in_reverse_post_order(Function& function) {
  std::vector<Instruction*> all;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    append_range(all, make_pointer_range(*block));
  return all;
}

}  // namespace fenceline::compiler
