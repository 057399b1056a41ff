#include "sim/compiler/wave_code/arithmetic.h"

#include <llvm/IR/InstVisitor.h>

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool is_full_float(const Type* type) { return type->isFloatTy() || type->isDoubleTy(); }

// Each returns null where the processor has no such vector instruction.
class Widening : public InstVisitor<Widening, Value*> {
 public:
  explicit Widening(WaveBuilder& builder) : b_(builder) {}

  static Value* visitInstruction(Instruction& /*other*/) { return nullptr; }

  Value* visitBinaryOperator(BinaryOperator& operation) {
    Type* type = operation.getType();
    if (type->isIntegerTy(1) ? !operation.isBitwiseLogicOp()
                             : !type->isIntegerTy() && !is_full_float(type))
      return nullptr;
    const auto* constant = dyn_cast<ConstantInt>(operation.getOperand(1));
    const bool divides_cheaply = constant && constant->getSExtValue() > 0 &&
                                 (!type->isIntegerTy(64) || constant->getValue().isPowerOf2());
    if ((operation.isIntDivRem() && !divides_cheaply) || operation.getOpcode() == Instruction::FRem)
      return nullptr;
    Value* second = operand(operation, 1);
    if (operation.isShift() && !constant) {
      if (type->getIntegerBitWidth() < 32) return nullptr;
      second = b_.CreateAnd(second, type->getIntegerBitWidth() - 1);
    }
    return b_.CreateBinOp(operation.getOpcode(), operand(operation, 0), second);
  }

  Value* visitUnaryOperator(UnaryOperator& negation) {
    return is_full_float(negation.getType()) ? b_.CreateFNeg(operand(negation, 0)) : nullptr;
  }

  // Only a mask could be spoilt by poison, and none is.
  Value* visitFreezeInst(FreezeInst& freeze) { return b_.CreateFreeze(operand(freeze, 0)); }

  Value* visitCmpInst(CmpInst& test) {
    const Type* type = test.getOperand(0)->getType();
    if (type->isIntegerTy(1) || !(type->isIntOrPtrTy() || is_full_float(type))) return nullptr;
    return b_.to_mask(b_.CreateCmp(test.getPredicate(), operand(test, 0), operand(test, 1)));
  }

  Value* visitSelectInst(SelectInst& choice) {
    Value* condition = choice.getCondition();
    if (condition->getType()->isVectorTy()) return nullptr;
    if (b_.varies(condition))
      return b_.blend(b_.wide(condition), operand(choice, 1), operand(choice, 2));
    return b_.CreateSelect(b_.translated(condition), operand(choice, 1), operand(choice, 2));
  }

  Value* visitGetElementPtrInst(GetElementPtrInst& step) {
    if (step.getNumIndices() != 1 || step.getType()->isVectorTy() ||
        step.getOperand(1)->getType()->isIntegerTy(1))
      throw OnlyForLanes();
    Type* wide = b_.wide_type(step.getType());
    Value* size =
        ConstantInt::get(wide, step.getDataLayout().getTypeAllocSize(step.getSourceElementType()));
    return b_.CreateAdd(operand(step, 0),
                        b_.CreateMul(b_.CreateSExt(operand(step, 1), wide), size));
  }

  Value* visitCastInst(CastInst& cast) {
    Type* from = cast.getSrcTy();
    Type* to = cast.getDestTy();
    Type* wide = b_.wide_type(to);
    const auto opcode = cast.getOpcode();
    Value* value = operand(cast, 0);
    if (opcode == Instruction::BitCast && b_.is_padded(to)) return nullptr;
    if (opcode == Instruction::BitCast || opcode == Instruction::AddrSpaceCast)
      return b_.CreateBitCast(value, wide);
    if (from->isVectorTy()) return nullptr;
    if (b_.is_padded(from))
      value = b_.CreateAnd(value, maskTrailingOnes<uint64_t>(from->getIntegerBitWidth()));
    if (to->isIntegerTy(1)) {
      return opcode == Instruction::Trunc ? b_.to_mask(b_.CreateIsNotNull(b_.CreateAnd(value, 1)))
                                          : nullptr;
    }
    if (from->isIntegerTy(1)) value = b_.to_truths(value);
    if (from->isPointerTy() || to->isPointerTy()) return b_.CreateZExtOrTrunc(value, wide);
    if (from->isIntegerTy() && to->isIntegerTy())
      return b_.CreateIntCast(value, wide, opcode == Instruction::SExt);
    if (from->isFloatingPointTy() && to->isFloatingPointTy()) return convert(value, from, to);
    if (from->isIntegerTy() && !from->isIntegerTy(64) && is_full_float(to))
      return b_.CreateCast(opcode, value, wide);
    // The vector instruction gives the same as the scalar one for a number that does not fit.
    if (opcode == Instruction::FPToSI && is_full_float(from) && to->isIntegerTy(32))
      return b_.CreateFreeze(b_.CreateFPToSI(value, wide));
    return nullptr;
  }

  // A short vector is one integer in each lane.
  Value* visitExtractElementInst(ExtractElementInst& take) {
    const auto* index = dyn_cast<ConstantInt>(take.getIndexOperand());
    if (!index) return look_up(take);
    if (b_.is_padded(take.getType())) return nullptr;
    const unsigned bits = take.getType()->getPrimitiveSizeInBits();
    Value* part = b_.CreateLShr(operand(take, 0), index->getZExtValue() * bits);
    return b_.CreateBitCast(b_.CreateTrunc(part, of_bits(bits)), b_.wide_type(take.getType()));
  }

  Value* visitInsertElementInst(InsertElementInst& put) {
    const auto* index = dyn_cast<ConstantInt>(put.getOperand(2));
    if (!index) throw OnlyForLanes();
    Type* wide = b_.wide_type(put.getType());
    const unsigned bits = put.getType()->getScalarSizeInBits();
    const unsigned first = index->getZExtValue() * bits;
    Value* part =
        b_.CreateShl(b_.CreateZExt(b_.CreateBitCast(operand(put, 1), of_bits(bits)), wide), first);
    if (isa<UndefValue>(put.getOperand(0))) return part;
    const APInt rest = ~APInt::getBitsSet(wide->getScalarSizeInBits(), first, first + bits);
    return b_.CreateOr(b_.CreateAnd(b_.CreateFreeze(operand(put, 0)), rest), part);
  }

  Value* visitIntrinsicInst(IntrinsicInst& call) {
    using namespace Intrinsic;
    Type* type = call.getType();
    if (!is_full_float(type) && !(type->isIntegerTy() && !type->isIntegerTy(1))) return nullptr;
    if (call.getIntrinsicID() == Intrinsic::abs)
      return b_.CreateBinaryIntrinsic(Intrinsic::abs, operand(call, 0), b_.getFalse());
    if (!is_contained({Intrinsic::fma, fmuladd, Intrinsic::fabs, Intrinsic::sqrt, Intrinsic::minnum,
                       Intrinsic::maxnum, Intrinsic::copysign, Intrinsic::floor, Intrinsic::ceil,
                       Intrinsic::trunc, Intrinsic::rint, Intrinsic::roundeven, smin, smax, umin,
                       umax, bswap},
                      call.getIntrinsicID()))
      return nullptr;
    SmallVector<Value*> operands;
    for (Value* one : call.args()) operands.push_back(b_.wide(one));
    return b_.CreateIntrinsic(call.getIntrinsicID(), {b_.wide_type(type)}, operands);
  }

 private:
  Value* operand(Instruction& user, unsigned index) { return b_.wide(user.getOperand(index)); }
  Type* of_bits(unsigned bits) { return b_.wide_type(b_.getIntNTy(bits)); }

  // A table of what each lane does, as for DPP.
  Value* look_up(ExtractElementInst& take) {
    const auto* table = dyn_cast<ConstantDataVector>(take.getVectorOperand());
    const auto* indices = dyn_cast<ConstantDataVector>(operand(take, 1));
    if (!table || !indices || !take.getType()->isIntegerTy()) return nullptr;
    SmallVector<Constant*> found;
    for (uint32_t lane = 0; lane < kWaveSize; ++lane)
      found.push_back(table->getElementAsConstant(indices->getElementAsInteger(lane) %
                                                  table->getNumElements()));
    return ConstantVector::get(found);
  }

  Value* convert(Value* value, Type* from, Type* to) {
    const auto exact = [](Type* type) { return FixedVectorType::get(type, kWaveSize); };
    if (from->isBFloatTy() && to->isFloatTy())
      return b_.CreateBitCast(b_.CreateShl(b_.CreateZExt(value, of_bits(32)), 16), exact(to));
    const Type* other = from->isFloatTy() ? to : from;
    if (!(from->isFloatTy() || to->isFloatTy()) || !(other->isHalfTy() || other->isDoubleTy()))
      return nullptr;
    return b_.CreateBitCast(b_.CreateFPCast(b_.CreateBitCast(value, exact(from)), exact(to)),
                            b_.wide_type(to));
  }

  WaveBuilder& b_;
};

// Inactive lanes are left out, since they might divide by zero. Truth values are bytes in a row.
Value* lane_by_lane(WaveBuilder& b, Instruction& instruction) {
  const auto in_row = [&](Type* type) {
    return type->isIntegerTy(1) ? b.getInt8Ty() : b.element_type(type);
  };
  Type* result = in_row(instruction.getType());
  SmallVector<Value*> operands;
  unsigned rows = 0;
  for (Value* operand : instruction.operands()) {
    Value* value = operands.emplace_back(b.translated(operand));
    if (!b.varies(operand)) continue;
    if (rows == abi::Wave::kResults) throw OnlyForLanes();
    if (operand->getType()->isIntegerTy(1))
      value = b.CreateZExt(b.to_truths(value), b.wide_type(b.getInt8Ty()));
    store_own(b, value, b.row(rows++));
  }
  b.for_each_active([&](Value* lane) {
    unsigned row = 0;
    for (auto [original, value] : zip(instruction.operand_values(), operands)) {
      if (!b.varies(original)) continue;
      Type* type = original->getType();
      value = load_own(b, in_row(type), b.CreateGEP(in_row(type), b.row(row++), lane));
      value = type->isIntegerTy(1) ? b.CreateIsNotNull(value) : b.from_element(value, type);
    }
    Instruction* copy = b.Insert(instruction.clone());
    for (const auto [i, operand] : enumerate(operands)) copy->setOperand(i, operand);
    store_own(b, copy->getType()->isIntegerTy(1) ? b.CreateZExt(copy, result) : b.to_element(copy),
              b.CreateGEP(result, b.row(abi::Wave::kResults), lane));
  });
  Value* all = load_own(b, b.wide_type(result), b.row(abi::Wave::kResults));
  return instruction.getType()->isIntegerTy(1) ? b.to_mask(b.CreateIsNotNull(all)) : all;
}

}  // namespace

Value* widen_arithmetic(WaveBuilder& builder, Instruction& instruction) {
  using enum Instruction::BinaryOps;
  const bool needs_upper_bits =
      !isa<TruncInst, ZExtInst, SelectInst, FreezeInst>(instruction) &&
      !is_contained({Add, Sub, Mul, And, Or, Xor}, instruction.getOpcode()) &&
      any_of(instruction.operand_values(),
             [&](const Value* one) { return builder.is_padded(one->getType()); });
  Value* wide = needs_upper_bits ? nullptr : Widening(builder).visit(instruction);
  return wide ? wide : lane_by_lane(builder, instruction);
}

}  // namespace fenceline::compiler
