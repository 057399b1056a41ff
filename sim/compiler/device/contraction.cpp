#include "sim/compiler/device/contraction.h"

#include <llvm/IR/Operator.h>

#include "sim/compiler/driver/toolchain.h"
#include "sim/compiler/ir.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

void fuse_with_product(Instruction& sum) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  const Type* element = sum.getType()->getScalarType();
  if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || !sum.hasAllowContract() ||
      !(element->isFloatTy() || element->isDoubleTy()))
    return;
  for (const unsigned side : {0, 1}) {
    auto* product = dyn_cast<Instruction>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract())
      continue;
    Builder builder(&sum);
    std::array parts{product->getOperand(0), sum.getOperand(1 - side)};
    if (subtracts) parts[1 - side] = builder.CreateFNeg(parts[1 - side]);
    replace(sum, builder.CreateIntrinsic(Intrinsic::fma, {sum.getType()},
                                         {parts[0], product->getOperand(1), parts[1]}));
    return;
  }
}

}  // namespace

void settle_contraction(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    if (has_fused_multiply_add()) fuse_with_product(*instruction);
  }
  for (Instruction* instruction : instructions_of(function)) {
    if (isa<FPMathOperator>(instruction)) instruction->copyFastMathFlags(FastMathFlags());
  }
}

}  // namespace fenceline::compiler
