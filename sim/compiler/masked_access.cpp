#include "sim/compiler/masked_access.h"

#include "sim/compiler/ir.h"
#include "sim/compiler/llvm_passes.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// AVX chooses an element by the sign of its place in the mask.
void generalize_avx_move(Instruction& move) {
  StringRef name = callee_name(move);
  if (!name.consume_front("llvm.x86.avx.mask") && !name.consume_front("llvm.x86.avx2.mask")) return;
  Builder builder(&move);
  Value* pointer = move.getOperand(0);
  Value* mask = builder.CreateIsNeg(move.getOperand(1));
  if (name.starts_with("load")) {
    Value* zeros = Constant::getNullValue(move.getType());
    replace(move, builder.CreateMaskedLoad(move.getType(), pointer, Align(1), mask, zeros));
  } else {
    builder.CreateMaskedStore(move.getOperand(2), pointer, Align(1), mask);
    replace(move, nullptr);
  }
}

// SSE2 does so for bytes, and has its operands in another order.
void generalize_sse_move(Instruction& move) {
  Builder builder(&move);
  builder.CreateMaskedStore(move.getOperand(0), move.getOperand(2), Align(1),
                            builder.CreateIsNeg(move.getOperand(1)));
  replace(move, nullptr);
}

}  // namespace

void expand_masked_accesses(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    if (callee_name(*instruction) == "llvm.x86.sse2.maskmov.dqu") {
      generalize_sse_move(*instruction);
    } else {
      generalize_avx_move(*instruction);
    }
  }
  const auto is_masked = [](const Instruction* one) {
    return callee_name(*one).starts_with("llvm.masked.");
  };
  if (any_of(instructions_of(function), is_masked)) scalarize_masked_intrinsics(function);
}

}  // namespace fenceline::compiler
