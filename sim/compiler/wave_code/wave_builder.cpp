#include "sim/compiler/wave_code/wave_builder.h"

#include <llvm/IR/MDBuilder.h>

#include "sim/compiler/runtime_access.h"
#include "sim/compiler/wave_code/preparation.h"

namespace fenceline::compiler {

using namespace llvm;

Type* WaveBuilder::element_type(Type* type) {
  if (type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(1)) return type;
  uint64_t bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
  if (type->isIntegerTy()) bits = PowerOf2Ceil(std::max<uint64_t>(bits, 8));
  if (!is_contained({8U, 16U, 32U, 64U}, bits) || type->getScalarType()->isIntegerTy(1))
    throw OnlyForLanes();
  return getIntNTy(bits);
}

Type* WaveBuilder::wide_type(Type* type) {
  if (type->isIntegerTy(1)) return getInt64Ty();
  return FixedVectorType::get(element_type(type), kWaveSize);
}

Value* WaveBuilder::to_element(Value* value) {
  Type* element = element_type(value->getType());
  return is_padded(value->getType()) ? CreateZExt(value, element)
                                     : CreateBitOrPointerCast(value, element);
}

Value* WaveBuilder::from_element(Value* element, Type* type) {
  return is_padded(type) ? CreateTrunc(element, type) : CreateBitOrPointerCast(element, type);
}

Value* WaveBuilder::translated(Value* original) {
  if (isa<Constant>(original)) return original;
  Value* value = values_.lookup(original);
  const auto* instruction = dyn_cast<Instruction>(original);
  if (!value) throw OnlyForLanes();
  if (!instruction || isa<Constant>(value) || instruction->getParent() == block_ ||
      !skips_.contains(instruction->getParent()))
    return value;
  Value*& known = after_skip_[original];
  if (known) return known;
  const auto [end, after] = skips_[instruction->getParent()];
  PHINode* phi = PHINode::Create(value->getType(), 2, "", after->begin());
  for (BasicBlock* before : predecessors(after))
    phi->addIncoming(before == end ? value : PoisonValue::get(value->getType()), before);
  return known = phi;
}

Value* WaveBuilder::wide(Value* original) {
  Value* value = translated(original);
  if (varies(original)) return value;
  if (value->getType()->isIntegerTy(1)) return CreateSExt(CreateFreeze(value), getInt64Ty());
  return CreateVectorSplat(kWaveSize, to_element(value));
}

Instruction* WaveBuilder::repeat(const Instruction& original) {
  if (any_of(original.operands(), [&](const Value* one) { return varies(one); }))
    throw OnlyForLanes();
  SmallVector<Value*> operands;
  for (Value* operand : original.operands()) operands.push_back(translated(operand));
  Instruction* copy = Insert(original.clone());
  copy->setMetadata(LLVMContext::MD_invariant_load, nullptr);  // It holds only for one wavefront.
  for (const auto [i, operand] : enumerate(operands)) copy->setOperand(i, operand);
  define(original, copy);
  return copy;
}

BasicBlock* WaveBuilder::new_block() {
  return BasicBlock::Create(Context, "", GetInsertBlock()->getParent());
}

// One lane's poison would spoil the whole mask.
Value* WaveBuilder::to_mask(Value* truths) {
  Instruction* frozen = Insert(new FreezeInst(truths));
  Value* mask = CreateBitCast(frozen, getInt64Ty());
  truths_[mask] = frozen;
  return mask;
}

// The code generator deals badly with a plain cast, and with truth values from another block.
Value* WaveBuilder::to_truths(Value* mask) {
  if (Instruction* known = truths_.lookup(mask); known && known->getParent() == GetInsertBlock())
    return known;
  std::array<int, kWaveSize> halves{};
  std::array<uint32_t, kWaveSize> bits{};
  for (uint32_t lane = 0; lane < kWaveSize; ++lane) {
    halves[lane] = static_cast<int>(lane / 32);
    bits[lane] = 1U << lane % 32;
  }
  Value* words =
      CreateShuffleVector(CreateBitCast(mask, FixedVectorType::get(getInt32Ty(), 2)), halves);
  return CreateIsNull(CreateAnd(CreateNot(words), ConstantDataVector::get(Context, bits)));
}

Value* WaveBuilder::blend(Value* mask, Value* chosen, Value* other) {
  if (chosen->getType()->isVectorTy()) return CreateSelect(to_truths(mask), chosen, other);
  return CreateOr(CreateAnd(chosen, mask), CreateAnd(other, CreateNot(mask)));
}

Value* WaveBuilder::active_where(Value* original) {
  const auto* widened = dyn_cast<ZExtInst>(original);
  if (widened && widened->getSrcTy()->isIntegerTy(1)) return active_where(widened->getOperand(0));
  if (!varies(original))
    return CreateSelect(CreateFreeze(CreateIsNotNull(translated(original))), active, getInt64(0));
  Value* value = translated(original);
  return CreateAnd(active,
                   value->getType()->isVectorTy() ? to_mask(CreateIsNotNull(value)) : value);
}

void WaveBuilder::for_each_active(function_ref<void(Value*)> emit) {
  until_all_are_done([&](Value* left, Value* first) {
    emit(first);
    return CreateAnd(left, CreateNeg(left));
  });
}

void WaveBuilder::until_all_are_done(function_ref<Value*(Value*, Value*)> emit) {
  BasicBlock* before = GetInsertBlock();
  BasicBlock* body = new_block();
  CreateBr(body);
  SetInsertPoint(body);
  PHINode* left = CreatePHI(getInt64Ty(), 2);
  Value* done = emit(left, CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue()));
  Value* later = CreateXor(left, done);
  left->addIncoming(active, before);
  left->addIncoming(later, GetInsertBlock());
  BasicBlock* after = new_block();
  CreateCondBr(CreateIsNotNull(later), body, after);
  SetInsertPoint(after);
}

void WaveBuilder::leave_if(Value* condition) {
  BasicBlock* leaving = new_block();
  BasicBlock* after = new_block();
  CreateCondBr(condition, leaving, after, MDBuilder(Context).createUnlikelyBranchWeights());
  SetInsertPoint(leaving);
  call_hook(*this, kLeaveWaveCode, getVoidTy(), {});
  CreateUnreachable();
  SetInsertPoint(after);
}

Value* WaveBuilder::wave_field(size_t offset) {
  return port_field(*this, offsetof(abi::Port, wave) + offset);
}

Value* WaveBuilder::row(unsigned index) {
  return wave_field(offsetof(abi::Wave, rows) + index * sizeof(abi::Wave::Row));
}

void WaveBuilder::update(Value* word, Instruction::BinaryOps operation, Value* operand) {
  store_own(*this, CreateBinOp(operation, load_own(*this, operand->getType(), word), operand),
            word);
}

}  // namespace fenceline::compiler
