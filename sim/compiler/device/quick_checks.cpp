#include "sim/compiler/device/quick_checks.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// A kernel with more would take much longer to compile.
constexpr size_t kMostInlineReads = 200;

enum CheckOperand : uint8_t { kCheckSite, kCheckAddress, kCheckSize, kCheckStride, kCheckCount };

bool has_fixed_size(const Instruction& instruction) {
  if (!is_contained({"fenceline_read", "fenceline_read_strided", "fenceline_write"},
                    callee_name(instruction)))
    return false;
  const auto* size = dyn_cast<ConstantInt>(instruction.getOperand(kCheckSize));
  return size && !size->isZero();
}

Instruction* call_instead(CallInst& check, StringRef suffix, Value* more) {
  Builder builder(&check);
  SmallVector<Value*> arguments(check.args());
  if (more) arguments.push_back(more);
  Instruction* call =
      call_hook(builder, (callee_name(check) + suffix).str(), builder.getVoidTy(), arguments);
  check.eraseFromParent();
  return call;
}

// Leaves the call for the reads that are outside the site's abi::Readable.
void test_inline(CallInst& check) {
  Builder builder(&check);
  Type* word = builder.getInt64Ty();
  Type* type = ArrayType::get(word, sizeof(abi::Readable) / sizeof(uint64_t));
  auto* readable = new GlobalVariable(*check.getModule(), type, false, GlobalValue::InternalLinkage,
                                      Constant::getNullValue(type), "fenceline.readable", nullptr,
                                      GlobalValue::NotThreadLocal, 0);
  const auto field = [&](size_t offset) {
    return load_own(builder, word,
                    builder.CreateConstGEP1_64(builder.getInt8Ty(), readable, offset));
  };
  Value* place = builder.CreateSub(builder.CreatePtrToInt(check.getOperand(kCheckAddress), word),
                                   field(offsetof(abi::Readable, start)));
  Value* starts = field(offsetof(abi::Readable, starts));
  Value* key = load_own(builder, word, port_field(builder, offsetof(abi::Port, screen_key)));
  Value* holds = builder.CreateAnd(builder.CreateICmpEQ(field(offsetof(abi::Readable, key)), key),
                                   builder.CreateICmpULT(place, starts));
  Value* count = builder.getInt64(1);
  if (check.arg_size() > kCheckCount) {
    // The count is small, so a step that fits 32 bits cannot overflow.
    count = check.getOperand(kCheckCount);
    Value* step = check.getOperand(kCheckStride);
    Value* last = builder.CreateAdd(
        place, builder.CreateMul(step, builder.CreateSub(count, builder.getInt64(1))));
    Value* narrow = builder.CreateSExt(builder.CreateTrunc(step, builder.getInt32Ty()), word);
    holds = builder.CreateAnd(
        {holds, builder.CreateICmpULT(last, starts), builder.CreateICmpEQ(step, narrow)});
  }
  Instruction* inside = nullptr;
  Instruction* outside = nullptr;
  SplitBlockAndInsertIfThenElse(holds, &check, &inside, &outside,
                                MDBuilder(check.getContext()).createLikelyBranchWeights());
  call_instead(check, "_global", readable)->moveBefore(outside->getIterator());
  builder.SetInsertPoint(inside);
  Value* reads = port_field(builder, offsetof(abi::Port, reads));
  store_own(builder, builder.CreateAdd(load_own(builder, word, reads), count), reads);
}

}  // namespace

void quicken_checks(Unit& unit, Function& function) {
  std::vector<CallInst*> global_reads;
  for (Instruction* instruction : instructions_of(function)) {
    if (!has_fixed_size(*instruction)) continue;
    auto& check = cast<CallInst>(*instruction);
    const int32_t variable = unit[local_site_of(*check.getOperand(kCheckSite))].shared_variable;
    if (variable >= 0) {
      call_instead(check, "_lds", Builder(&check).getInt32(variable));
    } else if (callee_name(check) == "fenceline_write") {
      call_instead(check, "_global", nullptr);
    } else {
      global_reads.push_back(&check);
    }
  }
  for (CallInst* check : global_reads) {
    if (global_reads.size() <= kMostInlineReads) {
      test_inline(*check);
    } else {
      call_instead(*check, "_global", ConstantPointerNull::get(Builder(check).getPtrTy()));
    }
  }
}

}  // namespace fenceline::compiler
