#include "sim/compiler/device/saturation.h"

#include "sim/compiler/builtins/hardware_registers.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool may_overflow_half(const Instruction& instruction) {
  if (!instruction.getType()->getScalarType()->isHalfTy()) return false;
  const StringRef callee = callee_name(instruction);
  return isa<BinaryOperator, FPTruncInst>(instruction) || callee.starts_with("llvm.fma") ||
         callee.starts_with("llvm.fmuladd") || callee.starts_with("llvm.amdgcn.rcp") ||
         callee.starts_with("__ocml_fma_");
}

// An infinity that comes from an infinity, or from a division by zero, is no overflow.
void saturate(Instruction& operation) {
  constexpr double kLargestHalf = 65504;
  const SmallVector<Use*> uses(make_pointer_range(operation.uses()));
  Builder builder(operation.getNextNode());
  Value* overflows = builder.createIsFPClass(&operation, fcInf);
  const bool divides =
      operation.getOpcode() == Instruction::FDiv || callee_name(operation).contains(".rcp");
  for (Value* operand : operation.operands()) {
    if (operand->getType()->isFPOrFPVectorTy())
      overflows = builder.CreateAnd(
          overflows, builder.createIsFPClass(operand, divides ? fcFinite & ~fcZero : fcFinite));
  }
  Value* largest =
      builder.CreateCopySign(ConstantFP::get(operation.getType(), kLargestHalf), &operation);
  Value* mode =
      load_own(builder, builder.getInt8Ty(), lane_field(builder, offsetof(abi::Lane, saturates)));
  Value* result = builder.CreateSelect(builder.CreateIsNull(mode), &operation,
                                       builder.CreateSelect(overflows, largest, &operation));
  for (Use* use : uses) use->set(result);
}

}  // namespace

void saturate_halves(Function& function) {
  const std::vector<Instruction*> all = instructions_of(function);
  if (none_of(all, [](const Instruction* one) { return callee_name(*one) == kSetRegister; }))
    return;
  for (Instruction* instruction : all) {
    if (may_overflow_half(*instruction)) saturate(*instruction);
  }
}

}  // namespace fenceline::compiler
